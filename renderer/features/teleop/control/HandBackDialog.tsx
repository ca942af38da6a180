import { Copy, Play } from 'lucide-react';
import { useEffect, useState, useTransition } from 'react';
import { formatDuration } from '#shared/base/format.ts';
import { heldBy, RELEASE_WARNING } from '#shared/api/control-route.ts';
import { worldKey } from '#shared/api/preferences.ts';
import { announceWhileHeld, noteMissingTransfer, useControlFacts } from '../../../sdk/control.ts';
import { showDialog } from '../../../sdk/dialog.ts';
import { engine } from '../../../sdk/engine.ts';
import { useManifest, useSourceInfo } from '../../../sdk/source.ts';
import { announce, attempt, reportProblem } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { TextInput } from '../../../ui/inputs.tsx';
import { Note } from '../../../ui/messages.tsx';
import { Sheet } from '../../../sdk/views/Sheet.tsx';

export function HandBackDialog() {
  const source = useSourceInfo();
  const { id } = source;
  const manifest = useManifest();
  const { url, lacksTransfer } = useControlFacts();
  const [command, setCommand] = useState('');
  const [offered, setOffered] = useState<string>();
  const world = manifest && worldKey(manifest);
  useEffect(() => {
    if (world === undefined) return;
    const load = async () => {
      const kept = await engine.handBackCommand(id, world);
      setCommand((typed) => typed || (kept.own ?? ''));
      setOffered(kept.offered);
    };
    attempt(load());
  }, [id, world]);
  const [isBusy, start] = useTransition();
  const held = heldBy(source).join(' and ');
  if (!manifest || (!held && !isBusy)) return null;

  const fail = (error: unknown) => {
    noteMissingTransfer(url, error);
    reportProblem(error);
  };
  const finish = (work: () => Promise<unknown>) => () => start(() => work().then(() => showDialog(), fail));
  const copy = finish(async () => {
    const { token, expiresInMs } = await engine.mintTransfer(id);
    await navigator.clipboard.writeText(token);
    announceWhileHeld(
      id,
      `The token is copied, and lasts ${formatDuration(expiresInMs * 1e6)}. You have control until it is used.`,
    );
  });
  const run = finish(async () => {
    await engine.runHandBack(id, worldKey(manifest), command.trim());
    announceWhileHeld(id, 'The command has the token. You have control until it is used.');
  });
  const release = finish(() => engine.releaseControl(id).then(() => announce(`You have released ${held}.`)));

  return (
    <Sheet
      title={`Hand back ${held}`}
      verb="Release"
      dismissal="Keep control"
      isReady={!isBusy}
      onSubmit={release}
    >
      <h3 className="heading">To one agent, by token</h3>
      <div className="row">
        <span className="grow muted">
          {lacksTransfer ? 'This world has no transfer.' : 'Only the session that presents it can take over.'}
        </span>
        <Button icon={Copy} disabled={isBusy || lacksTransfer} onClick={copy}>
          Copy a token
        </Button>
      </div>
      <div className="row">
        <TextInput
          className="grow"
          aria-label="Hand-back command"
          placeholder="Command; gets $AWP_TRANSFER_TOKEN"
          value={command}
          onChange={setCommand}
          // Enter would otherwise submit the form, which releases.
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
        <Button icon={Play} disabled={isBusy || lacksTransfer || command.trim() === ''} onClick={run}>
          Run with a token
        </Button>
      </div>
      {offered && command === '' && (
        <Note>
          <div className="row">
            <span className="grow" style={{ overflowWrap: 'anywhere' }}>
              Not yet run at this address: <code>{offered}</code>
            </span>
            <Button onClick={() => setCommand(offered)}>Use it here</Button>
          </div>
        </Note>
      )}
      <h3 className="heading">To anyone, by releasing</h3>
      <Note tone="warn">Your session ends, and its actions with it. {RELEASE_WARNING}</Note>
    </Sheet>
  );
}
