import './control.css';
import { Bot, CircleHelp, Gamepad2, Undo2 } from 'lucide-react';
import { use } from 'react';
import { controllerOf, heldBy } from '#shared/api/control-route.ts';
import { useControlFacts } from '../../../sdk/control.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { SourceContext, useManifest, useSourceInfo } from '../../../sdk/source.ts';
import { disarm } from '../state/teleop.ts';
import { StopButton } from './StopButton.tsx';
import { Button } from '../../../ui/Button.tsx';
import { Badge } from '../../../ui/messages.tsx';

const UNKNOWN = 'AWP shows no other session, unless it runs through a tap or the world refuses you.';

/** Who has control of the world on screen now, wherever the cursor is, and the way to change that. */
export const ControlStatus = () => (
  <>
    {use(SourceContext) && <SourceControlStatus />}
    <StopButton />
  </>
);

function SourceControlStatus() {
  const source = useSourceInfo();
  const manifest = useManifest();
  const { situationOf } = useControlFacts();
  if (!manifest || source.file || !(source.control?.choices ?? source.tap)) return null;

  const holders = new Map<string, { who: string; embodiments: string[] }>();
  for (const { id } of manifest.embodiments) {
    const { who, name } = controllerOf(situationOf(id));
    if (name) holders.set(name, { who, embodiments: [...(holders.get(name)?.embodiments ?? []), id] });
  }
  const session = source.tap?.agent.session;
  const isOfAgent = session?.state === 'open' && session.embodiments.length > 0;
  const isHolding = heldBy(source).length > 0;
  const isArmed = (source.control?.teleop.phase ?? 'disarmed') !== 'disarmed';
  return (
    <span className="row control-status" data-testid="control-status">
      <span className="holders">
        {holders.size === 0 && (
          <Badge icon={CircleHelp} title={UNKNOWN}>
            <span className="clip">Nobody is known to have control</span>
          </Badge>
        )}
        {[...holders].map(([name, { who, embodiments }]) => {
          const text = `${name} ${who === 'you' ? 'control' : 'controls'} ${embodiments.join(', ')}`;
          return (
            <Badge
              key={name}
              tone={who === 'you' ? 'accent' : 'violet'}
              icon={who === 'you' ? Gamepad2 : Bot}
              title={text}
            >
              <span className="clip">{text}</span>
            </Badge>
          );
        })}
      </span>
      {isArmed ? (
        <Button look="stop" title="Neutral, then cancel (Esc)" onClick={() => disarm(source.id)}>
          Disarm
        </Button>
      ) : (
        <Button
          className="control-change"
          icon={isHolding ? Undo2 : Gamepad2}
          onClick={() => showDialog({ kind: isHolding ? 'hand-back' : 'take-control' })}
        >
          <span>{isHolding ? 'Hand back…' : isOfAgent ? 'Take over…' : 'Take control…'}</span>
        </Button>
      )}
    </span>
  );
}
