import { useState, useTransition } from 'react';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { needsOf } from '#shared/control/teleop/review.ts';
import { controllerOf, controlRoute, heldBy } from '#shared/api/control-route.ts';
import { isScreenWorld } from '#shared/screen/profile.ts';
import { forgetRefusal, takeControl, useControlFacts } from '../../../sdk/control.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { chooseAgain } from '../../../sdk/sessions.ts';
import { useManifest, useSession, useSourceInfo } from '../../../sdk/source.ts';
import { Button } from '../../../ui/Button.tsx';
import { Checkbox, Labelled, Select, TokenField } from '../../../ui/inputs.tsx';
import { Note } from '../../../ui/messages.tsx';
import { Sheet } from '../../../sdk/views/Sheet.tsx';

export function TakeControlDialog() {
  const manifest = useManifest();
  return manifest && <Form manifest={manifest} />;
}

function Form({ manifest }: { manifest: WorldManifest }) {
  const source = useSourceInfo();
  const mode = useSession()?.mode ?? manifest.time_models[0] ?? 'streaming';
  const { url, own, agents, situationOf } = useControlFacts();
  const ids = manifest.embodiments.map(({ id }) => id);
  const [embodiment, setEmbodiment] = useState(
    source.tap?.agent.session?.embodiments[0] ??
      ids.find((id) => controllerOf(situationOf(id)).who !== 'you') ??
      ids[0] ??
      '',
  );
  const [transferToken, setTransferToken] = useState('');
  const [token, setToken] = useState('');
  const [asksForReset, setAsksForReset] = useState(false);
  const [isTaking, start] = useTransition();

  const situation = situationOf(embodiment);
  const way = controlRoute({ ...situation, manifest, hasTransferToken: transferToken.trim() !== '' });
  const isTakeover = way.route === 'tap' || way.route === 'token';
  const [proposal] = proposeMappings(manifest, embodiment, mode === 'lockstep');
  const companions = proposal ? needsOf(proposal).embodiments.slice(1) : [];
  const holder =
    way.route === 'tap' ? agents[situation.tapped.findIndex((each) => each === way.agent)] : undefined;
  const take = () =>
    start(() =>
      takeControl(source, url, {
        embodiment,
        companions,
        mode,
        asksForReset,
        token: token.trim() || undefined,
        takeover: holder ? { agent: holder.id } : way.route === 'token' ? { transferToken } : undefined,
      }),
    );
  const heldHere = heldBy(source).includes(embodiment);
  const changeGrants = () => {
    showDialog();
    chooseAgain(source);
  };

  return (
    <Sheet
      title={way.title}
      verb={isTaking ? 'Connecting…' : isTakeover ? 'Take over' : 'Take control'}
      isReady={!isTaking && way.route !== 'none' && way.route !== 'held'}
      aside={
        heldHere ? (
          <Button onClick={changeGrants}>Change role or grants…</Button>
        ) : (
          situation.isTaken && <Button onClick={() => forgetRefusal(url)}>It may be free now</Button>
        )
      }
      onSubmit={take}
    >
      {ids.length > 1 && (
        <Labelled label="Embodiment">
          <Select label="Embodiment" options={ids} value={embodiment} onChange={setEmbodiment} />
        </Labelled>
      )}
      <Note tone={isTakeover || way.route === 'none' ? 'warn' : 'muted'}>
        <p>{way.detail}</p>
        {isTakeover && companions.length > 0 && (
          <p>
            {companions.join(' and ')} will be taken too, in a second session,{' '}
            {holder ? 'from the agent' : 'if it is free'}.
          </p>
        )}
      </Note>
      {manifest.initial_states && way.route !== 'held' && (
        <Checkbox checked={asksForReset} onChange={setAsksForReset}>
          Ask for the reset grant, to reset between demonstrations
        </Checkbox>
      )}
      {own.length === 0 && (
        <TokenField
          label="Your own token for this world"
          placeholder="Empty for the kept one, or none. The agent’s is never used."
          value={token}
          onChange={setToken}
        />
      )}
      {!['tap', 'held', 'shared'].includes(way.route) && !situation.lacksTransfer && (
        <TokenField
          label="Transfer token"
          placeholder="Only if its holder gave you one"
          value={transferToken}
          onChange={setTransferToken}
        />
      )}
      {way.route !== 'held' && (
        <p className="muted">
          You start disarmed:{' '}
          {isScreenWorld(manifest)
            ? 'the picture takes no input until you arm.'
            : 'nothing moves until you arm and hold the dead-man.'}
        </p>
      )}
    </Sheet>
  );
}
