import { FlaskConical, Send } from 'lucide-react';
import { useState } from 'react';
import type { Problem } from '#shared/base/problem.ts';
import { engine } from '../engine.ts';
import { useSource, useSourceInfo } from '../source.ts';
import { attempt } from '../studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';

const EXAMPLE = '{"jsonrpc": "2.0", "id": "probe-1", "method": "world.manifest", "params": {}}';

/** Offered on the two failures that probe mode gets past. */
export function ProbeOffer({ problem }: { problem: Problem }) {
  const { id, control } = useSourceInfo();
  const helps = problem.kind === 'invalid-manifest' || problem.code?.startsWith('AWP_INTEGER_RANGE');
  if (!helps || control?.status.probe) return null;
  return (
    <Button
      icon={FlaskConical}
      title="Connects again and carries on past this fault, which a conformant agent must not do. It is recorded."
      onClick={() => attempt(engine.setProbe(id, true))}
    >
      Carry on in probe mode
    </Button>
  );
}

export function ProbeControls() {
  const { id, control } = useSourceInfo();
  const violations = control?.status.probe?.manifestViolations ?? [];
  return (
    <section className="stack" aria-label="Probing">
      <h3 className="heading">For a world’s author</h3>
      <Checkbox
        checked={control?.status.probe !== undefined}
        onChange={(isOn) => attempt(engine.setProbe(id, isOn))}
      >
        Probe mode
      </Checkbox>
      <p className="muted">
        While it is on, the studio is not a conformant agent: it carries on past an invalid manifest or an
        integer out of range, and sends invalid params and raw messages. The switch is recorded.
      </p>
      {violations.length > 0 && (
        <ProblemNote
          problem={{
            kind: 'invalid-manifest',
            title: 'The manifest is invalid, and is read as far as it can be',
            violations,
          }}
        />
      )}
      {control?.status.probe && <RawSender />}
    </section>
  );
}

function RawSender() {
  const { id, control } = useSourceInfo();
  const isPast = useSource(({ cursor }) => cursor !== 'live');
  const [text, setText] = useState(EXAMPLE);
  const maySend = !isPast && (control?.status.phase === 'open' || control?.status.phase === 'negotiated');
  return (
    <>
      <textarea
        className="input mono"
        aria-label="Raw JSON-RPC"
        rows={4}
        spellCheck={false}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div className="row">
        <Button icon={Send} disabled={!maySend} onClick={() => attempt(engine.sendRaw(id, text))}>
          Send as typed
        </Button>
        <span className="muted">{isPast ? 'Go live to send.' : 'The answer appears in Wire.'}</span>
      </div>
    </>
  );
}
