import { Gamepad2, LoaderCircle } from 'lucide-react';
import { useState, useTransition, type SubmitEvent } from 'react';
import { create } from 'zustand';
import {
  A2G_PORT,
  GAME_AXES,
  GAME_BRIDGE_DEFAULTS,
  type GameAxes,
  type GameBridgeInfo,
} from '#shared/api/a2g.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt, showSource } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { CopyField } from '../../sdk/views/CopyField.tsx';
import { Labelled, NumberInput, Select, TextInput, type Typed } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';
import { isPort } from './address.ts';

const TITLE = 'Steer a game';
const AXES_LABELS: Record<GameAxes, string> = {
  godot: 'Godot, three.js or a canvas',
  unity: 'Unity',
  awp: 'As they are, with z up',
};

/** What was typed outlasts the form, so that a refused origin can be added to it. */
const useTyped = create<{ port: Typed; upstream: string; origins: string; axes: GameAxes; silenceS: Typed }>(
  () => ({
    port: A2G_PORT,
    upstream: '',
    origins: '',
    axes: GAME_BRIDGE_DEFAULTS.axes,
    silenceS: GAME_BRIDGE_DEFAULTS.silenceMs / 1000,
  }),
);

function BridgeForm() {
  const { port, upstream, origins, axes, silenceS } = useTyped();
  const [problem, setProblem] = useState<Problem>();
  const [isStarting, start] = useTransition();

  const isSilence = typeof silenceS === 'number' && silenceS > 0;
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!isPort(port) || !isSilence) return;
    const request = {
      port: port ?? 0,
      upstream: upstream.trim() || undefined,
      origins: origins.split(/[\s,]+/).filter(Boolean),
      axes,
      silenceMs: silenceS * 1000,
    };
    setProblem(undefined);
    start(() => engine.startGameBridge(request).catch((error: unknown) => setProblem(toProblem(error))));
  };

  return (
    <form className="stack address-form game-bridge" aria-label={TITLE} onSubmit={submit}>
      <p className="muted">Be an Agent2Game game’s decision service, and give its entities orders.</p>
      <div className="tap-fields">
        <Labelled label="Upstream service">
          <TextInput
            placeholder="optional; it decides for the rest"
            value={upstream}
            onChange={(upstream) => useTyped.setState({ upstream })}
          />
        </Labelled>
        <Labelled label="Port for the game">
          <NumberInput
            placeholder="automatic"
            aria-invalid={!isPort(port)}
            value={port}
            onChange={(port) => useTyped.setState({ port })}
          />
        </Labelled>
        <Button type="submit" look="primary" disabled={!isPort(port) || !isSilence || isStarting}>
          Start the bridge
        </Button>
      </div>
      <details>
        <summary className="muted">Browser games, axes and patience</summary>
        <div className="game-bridge-options">
          <Labelled label="Pages that may call">
            <TextInput
              placeholder="http://localhost:5173"
              value={origins}
              onChange={(origins) => useTyped.setState({ origins })}
            />
          </Labelled>
          <Labelled label="Axes">
            <Select
              label="Axes"
              value={axes}
              options={GAME_AXES.map((value) => ({ value, label: AXES_LABELS[value] }))}
              onChange={(axes) => useTyped.setState({ axes })}
            />
          </Labelled>
          <Labelled label="Silent after">
            <NumberInput
              unit="s"
              aria-invalid={!isSilence}
              value={silenceS}
              onChange={(silenceS) => useTyped.setState({ silenceS })}
            />
          </Labelled>
        </div>
      </details>
      {problem && <ProblemNote problem={problem} />}
    </form>
  );
}

function RunningBridge({ bridge }: { bridge: GameBridgeInfo }) {
  const { url, worldUrl, upstream, game, caller, refusal, source } = bridge;
  const waiting = caller
    ? `${caller} is running. Turn on its AI mode to open it.`
    : 'Waiting for a game. It opens here when it connects.';
  return (
    <section className="stack address-form game-bridge" aria-label={TITLE}>
      <div>
        <h2>Give your game this address</h2>
        <p className="muted">
          It is the game’s decision service. Whatever you give no order{' '}
          {upstream ? `is decided by ${upstream}` : 'stays native'}.
        </p>
      </div>
      <CopyField label="The decision service’s URL" text={url} />
      {game && (
        <p className="muted">
          AWP agents find the game at <code>{worldUrl}</code>.
        </p>
      )}
      {refusal && <ProblemNote problem={refusal} />}
      <div className="row">
        {game ? <Gamepad2 className="toned" data-tone="good" /> : <LoaderCircle className="spin muted" />}
        <span className="grow muted" role="status">
          {game ? `${game} has opened a session.` : waiting}
        </span>
        {source && <Button onClick={() => showSource(source)}>Show it</Button>}
        <Button onClick={() => attempt(engine.stopGameBridge())}>Stop the bridge</Button>
      </div>
    </section>
  );
}

export const GameBridgeCard = ({ bridge }: { bridge: GameBridgeInfo | undefined }) =>
  bridge ? <RunningBridge bridge={bridge} /> : <BridgeForm />;
