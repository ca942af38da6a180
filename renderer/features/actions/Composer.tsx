import { Send } from 'lucide-react';
import { lazy, Suspense, useEffect, useMemo, useState, type KeyboardEvent, type SubmitEvent } from 'react';
import { findActionType } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { fieldFor } from '#shared/forms/field.ts';
import { isObject } from '#shared/base/json.ts';
import { toProblem, type Problem, type Violation } from '#shared/base/problem.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import { defaultFrame, newDraft } from '../../sdk/draft.ts';
import { engine } from '../../sdk/engine.ts';
import { newestDrawn } from '../../sdk/frames.ts';
import {
  patchSource,
  sourceState,
  useMotionLock,
  useSource,
  useSourceInfo,
  type Draft,
} from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Segmented, Select } from '../../ui/inputs.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';
import { BasisChoice, riskyWait } from './BasisChoice.tsx';
import { FieldEditor } from './FieldEditor.tsx';
import { FormContext } from './form-context.ts';
import { passwordNames } from './masked-json.ts';
import { Presets } from './Presets.tsx';
import { SendOptions } from './SendOptions.tsx';

const JsonEditor = lazy(() => import('./JsonEditor.tsx'));

interface ComposerProps {
  manifest: WorldManifest;
  session: SessionFacts;
}

export function Composer({ manifest, session }: ComposerProps) {
  const { id } = useSourceInfo();
  const draft = useSource((state) => state.draft);
  const [view, setView] = useState<'form' | 'json'>('form');
  const [unreadable, setUnreadable] = useState<ReadonlySet<string>>(new Set());
  const markUnreadable = (path: string, isUnreadable: boolean) =>
    setUnreadable((paths) =>
      paths.has(path) === isUnreadable
        ? paths
        : new Set(isUnreadable ? [...paths, path] : [...paths].filter((other) => other !== path)),
    );
  const choose = (type: string) =>
    patchSource(id, { draft: newDraft(sourceState(id), type), posePick: undefined });

  const [firstType = ''] = session.actionTypes;
  const isUsable = draft !== undefined && session.actionTypes.includes(draft.type);
  useEffect(() => {
    if (!isUsable) patchSource(id, { draft: newDraft(sourceState(id), firstType) });
  }, [id, isUsable, firstType]);
  if (!isUsable) return null;

  return (
    <>
      <div className="toolbar composer-bar">
        <Select
          className="grow"
          label="Action type"
          value={draft.type}
          options={session.actionTypes}
          onChange={choose}
        />
        <Presets draft={draft} />
        <Segmented
          label="Editor"
          disabled={unreadable.size > 0}
          value={view}
          options={[
            { value: 'form', label: 'Form' },
            { value: 'json', label: 'JSON' },
          ]}
          onChange={setView}
        />
      </div>
      {/* The form waits for its editor, so Send neither shows without the params nor moves under a click. */}
      <Suspense key={`${draft.type}/${view}`}>
        <DraftEditor
          manifest={manifest}
          session={session}
          draft={draft}
          isJson={view === 'json'}
          isUnreadable={unreadable.size > 0}
          markUnreadable={markUnreadable}
        />
      </Suspense>
    </>
  );
}

interface DraftEditorProps extends ComposerProps {
  draft: Draft;
  isJson: boolean;
  isUnreadable: boolean;
  markUnreadable: (path: string, isUnreadable: boolean) => void;
}

function DraftEditor({ manifest, session, draft, isJson, isUnreadable, markUnreadable }: DraftEditorProps) {
  const { id, control } = useSourceInfo();
  const lock = useMotionLock();
  const { type, params } = draft;
  const declared = findActionType(manifest, type);
  const field = useMemo(() => fieldFor(declared?.params_schema, manifest), [declared, manifest]);
  const passwords = useMemo(
    () => passwordNames([declared?.params_schema, manifest.$defs]),
    [declared, manifest],
  );
  const [violations, setViolations] = useState<Violation[]>([]);
  const [hasTried, setTried] = useState(false);
  const [keepsBasis, setKeepsBasis] = useState(true);
  const wait = riskyWait(manifest, session, draft);
  const hasBasis = keepsBasis || !wait;
  const [declined, setDeclined] = useState<{ draft: Draft; problem: Problem }>();

  useEffect(() => attempt(engine.checkParams(id, type, params).then(setViolations)), [id, type, params]);

  const edit = (change: Partial<Draft>) =>
    patchSource(id, { draft: { ...(sourceState(id).draft ?? draft), ...change } });
  const setParams = (value: unknown) => edit({ params: isObject(value) ? value : {} });
  const blocker = lock ?? (isUnreadable ? 'Something typed here cannot be read yet.' : undefined);

  const send = (event: SubmitEvent | KeyboardEvent) => {
    event.preventDefault();
    if (blocker) return;
    setTried(true);
    setDeclined(undefined);
    const { embodiment_id, ...intent } = draft;
    const basis_ts_mono_ns = hasBasis ? newestDrawn(id, session.id)?.ts_mono_ns : undefined;
    engine
      .submit(id, {
        ...intent,
        embodiment_id: session.embodiments.length > 1 ? embodiment_id : undefined,
        basis_ts_mono_ns,
      })
      .then(
        () => setTried(false),
        (error: unknown) => {
          // A refusal by the world is an action's outcome, and is shown in the list.
          const problem = toProblem(error);
          if (problem.kind !== 'refused') setDeclined({ draft, problem });
        },
      );
  };

  const context = {
    violations,
    showsMissing: hasTried,
    envelope: session.envelopes.find(({ embodiment }) => embodiment === draft.embodiment_id),
    frames: session.frameTree?.frames.map((frame) => frame.id) ?? [],
    defaultFrame: defaultFrame(sourceState(id), draft.embodiment_id),
    passwords,
    markUnreadable,
  };
  const usesEditor = isJson || field.kind === 'json';
  return (
    <FormContext value={context}>
      <form
        className="composer-form"
        onSubmit={send}
        onKeyDownCapture={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
      >
        <div className="stack scroll composer-fields">
          {declared?.description && <p className="muted">{declared.description}</p>}
          {!isJson && field.kind === 'json' && (
            <small className="muted">Its schema does not fit a form, so it is written as JSON.</small>
          )}
          {usesEditor ? (
            <JsonEditor label="Params as JSON" path="" value={params} onChange={setParams} />
          ) : (
            <FieldEditor field={field} keys={[]} value={params} isRequired onChange={setParams} />
          )}
          {declared?.duration === 'streaming' && (
            <Note>
              It moves only while setpoints arrive on {declared.command_channel}. The console sends none, so
              it will fail after {declared.watchdog_ms} ms.
            </Note>
          )}
          {declared && <SendOptions session={session} declared={declared} draft={draft} onEdit={edit} />}
        </div>
        <div className="stack composer-send">
          {declined?.draft === draft && <ProblemNote problem={declined.problem} />}
          <BasisChoice wait={wait} hasBasis={hasBasis} onChange={setKeepsBasis} />
          {control?.status.probe && <p className="muted">Probe mode: params are sent unchecked.</p>}
          {blocker && <p className="muted">{blocker}</p>}
          <Button type="submit" look="primary" icon={Send} disabled={blocker !== undefined}>
            Send {type}
          </Button>
        </div>
      </form>
    </FormContext>
  );
}
