import { useState, type SubmitEvent } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, TextInput, TokenField } from '../../ui/inputs.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';
import { askToNotify } from '../../sdk/notify.ts';

export function DutyForm({
  studio,
  initialUrl,
  onStarted,
  onCancel,
}: {
  studio: EngineState;
  initialUrl?: string;
  onStarted: () => void;
  onCancel?: () => void;
}) {
  const { sources, taps, savedWorlds, canKeepTokens, approvals } = studio;
  const addresses = [...sources.flatMap(({ control }) => control?.address ?? []), ...savedWorlds];
  const urls = [
    ...new Set([
      ...taps.map(({ worldUrl }) => worldUrl),
      ...addresses.map((address) => address.url),
      ...approvals.keptUrls,
    ]),
  ].filter((known) => !approvals.worlds.some((world) => world.url === known));
  const [typedUrl, setUrl] = useState(initialUrl ?? urls[0] ?? '');
  const [approverToken, setApproverToken] = useState('');
  const [token, setToken] = useState('');
  const [keepToken, setKeepToken] = useState(false);
  const [refusal, setRefusal] = useState<{ url: string; problem: Problem; hasConsent?: boolean }>();
  const url = typedUrl.trim();
  const isKept = approvals.keptUrls.includes(url);
  const current = refusal?.url === url ? refusal : undefined;

  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    askToNotify();
    const { caFile, certFile, keyFile } = addresses.find((known) => known.url === url) ?? {};
    const address = {
      url,
      caFile,
      certFile,
      keyFile,
      allowCleartextToken: current?.hasConsent,
    };
    engine
      .startApprover({
        address,
        approverToken: approverToken.trim() || undefined,
        token: token.trim() || undefined,
        keepToken,
      })
      .then(onStarted, (error: unknown) => setRefusal({ url, problem: toProblem(error) }));
  };
  return (
    <form className="stack" aria-label="Go on duty" onSubmit={submit}>
      <Labelled label="World">
        <TextInput
          autoFocus={!initialUrl}
          list="duty-urls"
          placeholder="ws://127.0.0.1:8710"
          value={typedUrl}
          onChange={setUrl}
        />
      </Labelled>
      <datalist id="duty-urls">
        {urls.map((known) => (
          <option key={known} value={known} />
        ))}
      </datalist>
      <TokenField
        label="Approver token"
        placeholder={isKept ? 'kept in the keychain' : ''}
        value={approverToken}
        onChange={setApproverToken}
      />
      <TokenField
        label="Token for observing"
        placeholder="if the world needs one"
        value={token}
        onChange={setToken}
      />
      {canKeepTokens && !isKept && (
        <Checkbox checked={keepToken} onChange={setKeepToken}>
          Keep the approver token in the keychain
        </Checkbox>
      )}
      {approvals.cards.some(
        (card) => approvals.worlds.find(({ world }) => world === card.world)?.url === url,
      ) && <Note tone="warn">This world’s waiting requests leave the inbox, unless it repeats them.</Note>}
      {current && (
        <ProblemNote problem={current.problem}>
          {current.problem.kind === 'needs-consent' && (
            <Checkbox
              checked={current.hasConsent ?? false}
              onChange={(hasConsent) => setRefusal({ ...current, hasConsent })}
            >
              Send the tokens unencrypted
            </Checkbox>
          )}
        </ProblemNote>
      )}
      <div className="row">
        <Button look="primary" type="submit" disabled={url === ''}>
          Go on duty
        </Button>
        {isKept && <Button onClick={() => attempt(engine.forgetApproverToken(url))}>Forget the token</Button>}
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      </div>
    </form>
  );
}
