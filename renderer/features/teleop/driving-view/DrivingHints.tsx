import { Circle } from 'lucide-react';
import { handiestButton } from '#shared/control/teleop/input.ts';
import type { LoopStep, Mapping } from '#shared/control/teleop/mapping.ts';
import type { TeleopStatus } from '#shared/control/teleop/status.ts';
import type { JogLimit } from '#shared/robots/jogging.ts';
import { useSession } from '../../../sdk/source.ts';
import { Badge } from '../../../ui/messages.tsx';
import { buttonLabel, useGroupLabel } from '../look/teleop-look.tsx';
import { useEpisodeGoal } from '../state/episode-goal.ts';
import { useMouseLook } from '../state/mouse-look.ts';
import { useDriveReadings, usePadDescription } from '../state/teleop.ts';

interface HintsProps {
  mapping: Mapping;
  teleop: TeleopStatus;
  /** Armed, or standing by between two episodes. */
  isDriving: boolean;
  takesMouse: boolean;
}

function describeLimit(limit: JogLimit): string {
  if (limit.by === 'singularity') return 'Slowed near a singularity';
  if (limit.by === 'unmeasured') return `Held: ${limit.joint} is not measured`;
  return `Slowed: ${limit.joint} is at its ${limit.by === 'limit' ? 'limit' : 'top speed'}`;
}

/** It is a component of its own, as the readings change all the time. */
function JogLimitNote() {
  const limit = useDriveReadings()?.jogLimit;
  return (
    limit && (
      <span className="driving-jog-limit toned clip" data-tone="warn">
        {describeLimit(limit)}
      </span>
    )
  );
}

/** What an operator needs without looking away from the picture: the task, the count, and what to press next. */
export function DrivingHints({ mapping, teleop, isDriving, takesMouse }: HintsProps) {
  const session = useSession();
  const goal = useEpisodeGoal();
  const isLocked = useMouseLook((state) => state.isLocked);
  const pad = usePadDescription();
  const groupLabel = useGroupLabel(mapping);
  const { episode, saved, lastSaved, isStandingBy, isResetting, group } = teleop;
  const hint = (buttons: string[], text: string) => {
    const button = handiestButton(buttons, pad, pad?.layout);
    return (
      isDriving &&
      button && (
        <span key={text} className="row">
          <kbd className="key">{buttonLabel(button)}</kbd>
          {text}
        </span>
      )
    );
  };
  const steps: Partial<Record<LoopStep, string | false>> =
    episode === undefined
      ? {
          reset: session?.admin.includes('reset') === true && 'Reset',
          start: isStandingBy ? 'Arm and start' : 'Start',
          redo: lastSaved !== undefined && 'Redo the last',
        }
      : { start: isStandingBy === true && 'Arm', success: 'Success', failure: 'Failure', discard: 'Discard' };
  const groupText = group === undefined ? undefined : groupLabel(group);
  return (
    <div className="driving-hints">
      <div className="row">
        {episode !== undefined && (
          <Badge tone="good" icon={Circle}>
            Episode {episode}
          </Badge>
        )}
        <strong className="clip">{session?.task}</strong>
        <span className="muted grow" data-testid="episode-count">
          {saved?.successes ?? 0} of {goal}
        </span>
        {isDriving && takesMouse && (isLocked ? 'Esc frees the mouse' : 'Click the picture to use the mouse')}
        {groupText && hint(mapping.nextGroup, `Sticks: ${groupText}`)}
      </div>
      <div className="row muted">
        {!isDriving && 'Arm to record demonstrations from the pad or the keys.'}
        {isResetting
          ? 'Resetting…'
          : Object.entries(steps).map(
              ([step, text]) => text && hint(mapping.episodes[step as LoopStep], text),
            )}
        {group === 'cartesian' && <JogLimitNote />}
      </div>
    </div>
  );
}
