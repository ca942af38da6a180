import { useState, type SubmitEvent } from 'react';
import { toProblem, type Problem } from '#shared/problem.ts';
import { engine } from '../../state/engine.ts';
import { showSource } from '../../state/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, NumberInput, TextInput, type Typed } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

const FIELD_ID = 'tap-world';
const FOCUS_DELAY_MS = 50;
const ON_THIS_MACHINE = /^ws:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/i;

export function beginTap(): void {
  showSource(undefined);
  // The palette hands focus back as it closes.
  setTimeout(() => document.getElementById(FIELD_ID)?.focus(), FOCUS_DELAY_MS);
}

export function TapForm() {
  const [typedUrl, setUrl] = useState('');
  const [port, setPort] = useState<Typed>();
  const [caFile, setCaFile] = useState('');
  const [hasConsent, setConsent] = useState(false);
  const [problem, setProblem] = useState<Problem>();

  const url = typedUrl.includes('://') ? typedUrl.trim() : `ws://${typedUrl.trim()}`;
  const isTls = url.toLowerCase().startsWith('wss:');
  const isCleartext = !isTls && /:\d+(\/|$)/.test(url) && !ON_THIS_MACHINE.test(url);
  const isPort =
    port === undefined || (typeof port === 'number' && Number.isInteger(port) && port >= 0 && port < 2 ** 16);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!isPort) return;
    const world = {
      url,
      caFile: (isTls && caFile.trim()) || undefined,
      allowCleartextToken: (isCleartext && hasConsent) || undefined,
    };
    engine.startTap({ world, port }).catch((error: unknown) => setProblem(toProblem(error)));
  };
  const changeUrl = (text: string) => {
    setUrl(text);
    setConsent(false);
    setProblem(undefined);
  };

  return (
    <form className="card stack address-form" onSubmit={submit}>
      <div>
        <h2>Debug your agent</h2>
        <p className="muted">Point it at a tap in place of its world, to see and hold all that it sends.</p>
      </div>
      <div className="tap-fields">
        <Labelled label="World to tap">
          <TextInput
            id={FIELD_ID}
            required
            placeholder="ws://127.0.0.1:8710"
            value={typedUrl}
            onChange={changeUrl}
          />
        </Labelled>
        <Labelled label="Listen on port">
          <NumberInput placeholder="automatic" aria-invalid={!isPort} value={port} onChange={setPort} />
        </Labelled>
        <Button type="submit" disabled={!isPort}>
          Start a tap
        </Button>
      </div>
      {isTls && (
        <Labelled label="Authorities to trust">
          <TextInput
            placeholder="a PEM file, if the system does not trust the world’s certificate"
            value={caFile}
            onChange={setCaFile}
          />
        </Labelled>
      )}
      {isCleartext && (
        <Checkbox checked={hasConsent} onChange={setConsent}>
          Pass on credentials unencrypted. Anyone on the network can read them.
        </Checkbox>
      )}
      {problem && <ProblemNote problem={problem} />}
    </form>
  );
}
