import type { TapInfo } from '#shared/api/tap.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Checkbox } from '../../ui/inputs.tsx';

export function HoldNewAgents({ tap }: { tap: TapInfo }) {
  return (
    <Checkbox
      checked={tap.holdsNewAgents ?? false}
      onChange={(isOn) => attempt(engine.holdNewAgents(tap.id, isOn))}
    >
      Start each agent with a breakpoint on every submission
    </Checkbox>
  );
}
