import type { ChannelComparison } from '#shared/model/comparison.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { Popover } from '../../ui/overlays.tsx';

interface ChannelChoiceProps {
  channels: ChannelComparison[];
  ignored: string[];
  onChange: (ignored: string[]) => void;
}

function describeChannel({ compared, differing, inconclusive }: ChannelComparison): string {
  const unknown = inconclusive > 0 ? `, ${inconclusive} not known` : '';
  return `${differing} of ${compared - inconclusive} differ${unknown}`;
}

/** How each channel's frames compare, and whether they count. */
export function ChannelChoice({ channels, ignored, onChange }: ChannelChoiceProps) {
  const names = [...new Set([...channels.map(({ channel }) => channel), ...ignored])].sort();
  if (names.length === 0) return null;
  const trigger = <Button look="quiet">Channels{ignored.length > 0 && `, ${ignored.length} ignored`}</Button>;
  return (
    <Popover label="Channels to compare" trigger={trigger}>
      {names.map((name) => {
        const isIgnored = ignored.includes(name);
        const result = isIgnored ? undefined : channels.find(({ channel }) => channel === name);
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
            <span className="muted">{isIgnored ? 'ignored' : result && describeChannel(result)}</span>
          </div>
        );
      })}
    </Popover>
  );
}
