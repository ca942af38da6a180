import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import './sticks.css';
import { Gamepad2, Keyboard } from 'lucide-react';
import { useEffect, type PointerEvent } from 'react';
import { clamp } from '#shared/base/clamp.ts';
import { holdsAny, SCREEN_DEADMAN } from '#shared/control/teleop/input.ts';
import type { Mapping } from '#shared/control/teleop/mapping.ts';
import { groupsOf } from '#shared/control/teleop/mixing.ts';
import { useMappings } from '../state/mappings.ts';
import { useSourceInfo } from '../../../sdk/source.ts';
import { holdScreenButton, moveScreenAxes } from '../state/teleop-input.ts';
import { useInput } from '../state/teleop.ts';
import { Badge } from '../../../ui/messages.tsx';
import { anyButtonOf, buttonLabel, useFieldLabel, NothingToDrive } from '../look/teleop-look.tsx';

const JOGGED = ['x', 'y', 'z', 'roll', 'pitch', 'yaw'];

/** Holds for as long as a pointer is down on it, wherever that pointer goes. */
function whilePressed(hold: (event: PointerEvent<HTMLElement>) => void, letGo: () => void) {
  return {
    onPointerDown(event: PointerEvent<HTMLElement>) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      hold(event);
    },
    onPointerMove(event: PointerEvent<HTMLElement>) {
      if (event.currentTarget.hasPointerCapture(event.pointerId)) hold(event);
    },
    onLostPointerCapture: letGo,
  };
}

function Stick({ side, mapping, input }: { side: 'left' | 'right'; mapping: Mapping; input?: InputSample }) {
  const fieldLabel = useFieldLabel(mapping);
  const [x, y] = [`${side}_x`, `${side}_y`] as const;
  const drag = ({ currentTarget, clientX, clientY }: PointerEvent<HTMLElement>) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const along = (offset: number, size: number) => clamp((2 * offset) / size - 1, -1, 1);
    moveScreenAxes({ [x]: along(clientX - left, width), [y]: along(clientY - top, height) });
  };
  const group = useSourceInfo().control?.teleop.group ?? groupsOf(mapping)[0];
  const controls =
    group === 'cartesian'
      ? (mapping.cartesian?.controls ?? []).map((control, at) => ({ ...control, label: JOGGED[at] }))
      : mapping.fields
          .filter((field) => (field.group ?? 0) === group)
          .map((field) => ({ ...field, label: fieldLabel(field).label }));
  const drives = [y, x].flatMap((axis) => controls.filter((control) => control.axis === axis));
  const [across = 0, down = 0] = [input?.axes[x], input?.axes[y]];
  const reach = 36 / Math.max(1, Math.hypot(across, down));
  return (
    <figure className="stack">
      <div
        className="stick"
        role="img"
        aria-label={`On-screen ${side} stick`}
        {...whilePressed(drag, () => moveScreenAxes({ [x]: 0, [y]: 0 }))}
      >
        <span style={{ left: `${50 + across * reach}%`, top: `${50 + down * reach}%` }} />
      </div>
      <figcaption className="row muted">
        {drives.length === 0 && `${side} stick`}
        {drives.map((field, index) => (
          <span key={index} className="row">
            {field.axis === x ? '↔' : '↕'} {field.label}
            {[field.positive, field.negative].map(
              (names, at) =>
                names[0] && (
                  <kbd key={at} className="key" data-held={input && holdsAny(input, names)}>
                    {buttonLabel(names[0])}
                  </kbd>
                ),
            )}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

function letGoOfAll(): void {
  moveScreenAxes({ left_x: 0, left_y: 0, right_x: 0, right_y: 0 });
  holdScreenButton(SCREEN_DEADMAN, false);
}

/** Shows every device's input, and is one itself. */
export default function SticksPanel() {
  const [mapping] = useMappings().mappings;
  const input = useInput();
  const isArmed = useSourceInfo().control?.teleop.phase === 'armed';
  const isShown = input !== undefined;
  // An element that is removed under a pointer is never told that the pointer was lifted.
  useEffect(() => letGoOfAll, [mapping, isShown]);
  if (!mapping) return <NothingToDrive />;
  const isHeld = (buttons: string[]) => input !== undefined && holdsAny(input, buttons);
  const isInVain = isHeld(mapping.deadman) && !isArmed;
  return (
    <div className="panel sticks">
      <Stick side="left" mapping={mapping} input={input} />
      <div className="stack">
        <Badge
          icon={input?.pad ? Gamepad2 : Keyboard}
          tone={input?.pad ? 'good' : 'muted'}
          title={input?.pad}
        >
          <span className="clip">
            {input?.pad?.replace(/^\d+:/, '') ?? 'No gamepad. One shows once a button is pressed.'}
          </span>
        </Badge>
        <div
          className="deadman"
          data-held={isHeld(mapping.deadman) && isArmed}
          {...whilePressed(
            () => holdScreenButton(SCREEN_DEADMAN, true),
            () => holdScreenButton(SCREEN_DEADMAN, false),
          )}
        >
          <strong>{isHeld(mapping.deadman) ? 'Dead-man held' : 'Dead-man'}</strong>
          <span>
            {isInVain
              ? 'Disarmed, so nothing is sent'
              : isHeld(mapping.deadman)
                ? 'Let go to stop'
                : `Hold ${anyButtonOf(mapping.deadman, 'this')}`}
          </span>
        </div>
        <span className="muted clip">
          {isHeld(mapping.fast) ? 100 : Math.round(mapping.slowFactor * 100)}% speed
          {mapping.fast.length > 0 && ` · fast: ${anyButtonOf(mapping.fast)}`}
        </span>
      </div>
      <Stick side="right" mapping={mapping} input={input} />
    </div>
  );
}
