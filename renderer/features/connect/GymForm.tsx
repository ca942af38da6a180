import { useId, useState, useTransition, type SubmitEvent } from 'react';
import { create } from 'zustand';
import type { GymRequest } from '#shared/api/gym.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { Button } from '../../ui/Button.tsx';
import { Labelled, Select, TextInput } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

const EXAMPLES = ['Pusher-v5', 'Reacher-v5', 'Ant-v5', 'Humanoid-v5', 'CartPole-v1', 'Pendulum-v1'];
const MODES = [
  { value: 'streaming', label: 'Streaming' },
  { value: 'lockstep', label: 'Lockstep' },
] as const;

/** What was typed is still there when the user comes back for another environment. */
const useTyped = create<Required<GymRequest>>(() => ({ id: 'Pusher-v5', mode: 'streaming', python: '' }));

export function GymForm() {
  const { id, mode, python } = useTyped();
  const examplesId = useId();
  const [problem, setProblem] = useState<Problem>();
  const [isStarting, start] = useTransition();

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setProblem(undefined);
    start(() =>
      engine.openGym({ id: id.trim(), mode, python: python.trim() || undefined }).then(
        () => undefined,
        (error: unknown) => setProblem(toProblem(error)),
      ),
    );
  };

  return (
    <form className="stack address-form" aria-label="Simulate" onSubmit={submit}>
      <p className="muted">Run a Gymnasium environment, such as a MuJoCo robot, as a world.</p>
      <div className="gym-fields">
        <Labelled label="Environment">
          <TextInput list={examplesId} value={id} onChange={(id) => useTyped.setState({ id })} />
        </Labelled>
        <Labelled label="Time model">
          <Select
            label="Time model"
            value={mode}
            options={[...MODES]}
            onChange={(mode) => useTyped.setState({ mode })}
          />
        </Labelled>
        <Labelled label="Python that has Gymnasium">
          <TextInput
            placeholder="the one on the path, or ~/project/.venv/bin/python"
            value={python}
            onChange={(python) => useTyped.setState({ python })}
          />
        </Labelled>
        <Button type="submit" look="primary" disabled={id.trim() === '' || isStarting}>
          {isStarting ? 'Starting…' : 'Start'}
        </Button>
      </div>
      <datalist id={examplesId}>
        {EXAMPLES.map((example) => (
          <option key={example} value={example} />
        ))}
      </datalist>
      {problem && <ProblemNote problem={problem} />}
    </form>
  );
}
