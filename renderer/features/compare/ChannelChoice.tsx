import type { ChannelComparison, Comparison } from '#shared/model/comparison.ts';
import { formatCount } from '#shared/base/format.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { Popover } from '../../ui/overlays.tsx';

interface ChannelChoiceProps {
  comparison: Comparison | undefined;
  ignored: string[];
  onChange: (ignored: string[]) => void;
}

function describeChannel({ compared, differing, inconclusive }: ChannelComparison): string {
  const unknown = inconclusive > 0 ? `, ${inconclusive} not known` : '';
  return `${differing} of ${compared - inconclusive} differ${unknown}`;
}

/** How each channel compares, and whether it counts. */
export function ChannelChoice({ comparison, ignored, onChange }: ChannelChoiceProps) {
  const { channels = [], signals = [] } = comparison ?? {};
  const results = new Map([
    ...signals.map(
      ({ channel, compared, differing }) =>
        [channel, `differs in ${differing} of ${formatCount(compared, 'action')}`] as const,
    ),
    ...channels.map((each) => [each.channel, describeChannel(each)] as const),
  ]);
  const names = [...new Set([...results.keys(), ...ignored])].sort();
  if (names.length === 0) return null;
  const trigger = <Button look="quiet">Channels{ignored.length > 0 && `, ${ignored.length} ignored`}</Button>;
  return (
    <Popover label="Channels to compare" trigger={trigger}>
      {names.map((name) => {
        const isIgnored = ignored.includes(name);
        return (
          <div key={name} className="row">
            <Checkbox
              checked={!isIgnored}
              onChange={() =>
                onChange(isIgnored ? ignored.filter((each) => each !== name) : [...ignored, name])
              }
            >
              {name}
            </Checkbox>
            <span className="grow" />
            <span className="muted">{isIgnored ? 'ignored' : results.get(name)}</span>
          </div>
        );
      })}
    </Popover>
  );
}
