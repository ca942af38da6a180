import { useState, type SubmitEvent } from 'react';
import { isCleartext } from '#shared/base/cleartext.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, NumberInput, TextInput, type Typed } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';
import { TlsFields, tlsFilesOf } from './TlsFields.tsx';
import { isPort, readAddress } from './address.ts';

export function TapForm() {
  const [typedUrl, setUrl] = useState('');
  const [port, setPort] = useState<Typed>();
  const [tlsFiles, setTlsFiles] = useState(tlsFilesOf());
  const [hasConsent, setConsent] = useState(false);
  const [problem, setProblem] = useState<Problem>();

  const { url, isTls } = readAddress(typedUrl);
  // Until a port is typed, “local” may yet become “localhost”.
  const asksConsent = /:\d+(\/|$)/.test(url) && isCleartext(url);

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (!isPort(port)) return;
    const world = {
      url,
      ...(isTls && tlsFilesOf(tlsFiles)),
      allowCleartextToken: (asksConsent && hasConsent) || undefined,
    };
    engine.startTap({ world, port }).catch((error: unknown) => setProblem(toProblem(error)));
  };
  const changeUrl = (text: string) => {
    setUrl(text);
    setConsent(false);
    setProblem(undefined);
  };

  return (
    <form className="stack address-form" onSubmit={submit}>
      <p className="muted">Point your agent at a tap in place of its world. It needs no other change.</p>
      <div className="tap-fields">
        <Labelled label="World to tap">
          <TextInput required placeholder="ws://127.0.0.1:8710" value={typedUrl} onChange={changeUrl} />
        </Labelled>
        <Labelled label="Listen on port">
          <NumberInput placeholder="automatic" aria-invalid={!isPort(port)} value={port} onChange={setPort} />
        </Labelled>
        <Button type="submit" look="primary" disabled={!isPort(port)}>
          Start a tap
        </Button>
      </div>
      {isTls && <TlsFields value={tlsFiles} onChange={setTlsFiles} />}
      {asksConsent && (
        <Checkbox checked={hasConsent} onChange={setConsent}>
          Pass on credentials unencrypted. Anyone on the network can read them.
        </Checkbox>
      )}
      {problem && <ProblemNote problem={problem} />}
    </form>
  );
}
