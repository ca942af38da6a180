import { Tabs } from 'radix-ui';
import type { EngineState } from '#shared/api/engine.ts';
import { engine } from '../../sdk/engine.ts';
import { useStart, type ConnectTab } from '../../sdk/start.ts';
import { attempt } from '../../sdk/studio.ts';
import { Badge } from '../../ui/messages.tsx';
import { AddressForm } from './AddressForm.tsx';
import { GameBridgeCard } from './GameBridgeCard.tsx';
import { GymForm } from './GymForm.tsx';
import { TapForm } from './TapForm.tsx';

export function ConnectTabs({ gameBridge }: Pick<EngineState, 'gameBridge'>) {
  const tab = useStart((start) => start.tab) ?? (gameBridge ? 'game' : 'connect');
  return (
    <Tabs.Root
      className="card stack ways"
      value={tab}
      // The address field takes the focus as it appears, which must not happen under the arrow keys.
      activationMode="manual"
      onValueChange={(next) => useStart.setState({ tab: next as ConnectTab })}
    >
      <Tabs.List className="row" aria-label="Ways into a world">
        <Tabs.Trigger value="connect">Connect to a world</Tabs.Trigger>
        <Tabs.Trigger value="tap">Debug your agent</Tabs.Trigger>
        <Tabs.Trigger value="gym">Simulate</Tabs.Trigger>
        <Tabs.Trigger value="game" className="row">
          Steer a game {gameBridge && <Badge tone="good">running</Badge>}
        </Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="connect" tabIndex={-1}>
        <AddressForm action="Connect" onSubmit={(request) => attempt(engine.connect(request))} />
      </Tabs.Content>
      <Tabs.Content value="tap" tabIndex={-1}>
        <TapForm />
      </Tabs.Content>
      <Tabs.Content value="gym" tabIndex={-1}>
        <GymForm />
      </Tabs.Content>
      <Tabs.Content value="game" tabIndex={-1}>
        <GameBridgeCard bridge={gameBridge} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
