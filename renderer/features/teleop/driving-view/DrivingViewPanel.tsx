import { STOP_CAUSES } from '#shared/data/drive-events.ts';
import './driving-view.css';
import { Gamepad2 } from 'lucide-react';
import { useMemo, type MouseEvent } from 'react';
import { splitUnit } from '#shared/awp/units.ts';
import { isObject } from '#shared/base/json.ts';
import { roleOf } from '#shared/codecs/registry.ts';
import { usesMouse } from '#shared/control/teleop/mixing.ts';
import { useChannel } from '../../../sdk/frames.ts';
import { useMappings } from '../state/mappings.ts';
import { noteUndecodable, useAsDrivingView } from '../state/teleop.ts';
import { isBound } from '../../../sdk/sessions.ts';
import { EmbeddedViewer } from '../../../sdk/views/EmbeddedViewer.tsx';
import { useManifest, useSourceInfo } from '../../../sdk/source.ts';
import { attempt } from '../../../sdk/studio.ts';
import { ChannelFrame } from '../../../sdk/views/ChannelFrame.tsx';
import { DecodedFrame } from '../../../sdk/views/DecodedFrame.tsx';
import { UndecodedContext } from '../../../ui/FrameBytes.tsx';
import { Empty, Note } from '../../../ui/messages.tsx';
import { DrivingHints } from './DrivingHints.tsx';

/** The JSON viewer's pace would use up much of the 250 ms after which a view is stale. */
const NUMBERS_MS = 33;
const MAX_SHOWN = 16;

const inFigures = (value: unknown) =>
  typeof value === 'number' ? value.toFixed(3) : JSON.stringify(value).slice(0, 80);

/** Nested values are named by their path. A list of numbers stays one row. */
function rowsOf(value: unknown, path: string): [string, unknown[]][] {
  const parts: unknown[] = Array.isArray(value) ? value.slice(0, MAX_SHOWN) : [value];
  if (!parts.some(isObject)) return [[path, parts]];
  return Object.entries(isObject(value) ? value : parts)
    .slice(0, MAX_SHOWN)
    .flatMap(([key, each]) => rowsOf(each, path ? `${path}.${key}` : key));
}

function Numbers({ value }: { value: unknown }) {
  return (
    <dl className="facts driving-numbers scroll">
      {rowsOf(value, '')
        .slice(0, MAX_SHOWN)
        .map(([key, parts]) => {
          const { name, unit } = splitUnit(key);
          return [
            <dt key={`name ${key}`}>{unit ? `${name} (${unit})` : name}</dt>,
            <dd key={key}>
              {parts.map((part, at) => (
                <span key={at}>{inFigures(part)}</span>
              ))}
            </dd>,
          ];
        })}
    </dl>
  );
}

/** The channel that the mapping drives by. Driving is armed only while this is on screen. */
export default function DrivingViewPanel() {
  const source = useSourceInfo();
  const { control } = source;
  const teleop = control?.teleop;
  const manifest = useManifest();
  const [mapping] = useMappings().mappings;
  const channel = useChannel(mapping?.viewChannel);
  const takesMouse = useMemo(
    () => !!manifest && !!mapping && usesMouse(mapping, manifest),
    [manifest, mapping],
  );
  useAsDrivingView(channel?.id);

  if (!channel)
    return (
      <Empty icon={Gamepad2} title="Nothing to drive by">
        The channel that the mapping names is shown here.
      </Empty>
    );
  const stop = teleop?.isStopCurrent && teleop.cause ? STOP_CAUSES[teleop.cause] : undefined;
  const isDriving = teleop?.phase === 'armed' || teleop?.isStandingBy === true;
  const lockMouse = ({ currentTarget, target }: MouseEvent<HTMLElement>) => {
    const isOnTool = target instanceof Element && target.closest('.toolbar') !== null;
    if (takesMouse && isDriving && !isOnTool) attempt(currentTarget.requestPointerLock());
  };
  return (
    <div
      className="panel driving-view"
      key={channel.id}
      data-phase={teleop?.phase}
      onClickCapture={lockMouse}
    >
      <UndecodedContext value={noteUndecodable}>
        {roleOf(channel) === 'proprioception' ? (
          <ChannelFrame channel={channel} tools={<span className="muted">{channel.id}</span>}>
            <DecodedFrame channel={channel} intervalMs={NUMBERS_MS} expected="JSON" kind="values">
              {(value) => <Numbers value={value} />}
            </DecodedFrame>
          </ChannelFrame>
        ) : (
          <EmbeddedViewer channel={channel.id} />
        )}
      </UndecodedContext>
      {isBound(source) && mapping && teleop && (
        <DrivingHints {...{ mapping, teleop, isDriving, takesMouse }} />
      )}
      {stop && (
        <div className="driving-stop">
          <Note tone="fault">Driving stopped. {stop.text}</Note>
        </div>
      )}
    </div>
  );
}
