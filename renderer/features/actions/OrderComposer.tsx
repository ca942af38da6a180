import { Send } from 'lucide-react';
import { Fragment, useEffect, useState, type KeyboardEvent, type SubmitEvent } from 'react';
import { findActionType } from '#shared/awp/manifest.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { OrderKind } from '#shared/awp/game-extension.ts';
import { toProblem } from '#shared/base/problem.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import { engine } from '../../sdk/engine.ts';
import { newestDrawn } from '../../sdk/frames.ts';
import { patchSource, useMotionLock, useSource, useSourceInfo } from '../../sdk/source.ts';
import { reportProblem } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Select } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';
import { useGame } from './use-game.ts';

interface OrderComposerProps {
  manifest: WorldManifest;
  session: SessionFacts;
  kinds: Map<string, OrderKind>;
}

function obstacleIn({ silent, mode }: ReturnType<typeof useGame>['status']): string | undefined {
  if (silent === true) return 'The game has gone silent, and its orders are void.';
  return mode === 'native' ? 'The game is in native mode, where it asks for no decisions.' : undefined;
}

/** The console for an Agent2Game game: the selected entity, and what it may be told to do now. */
export function OrderComposer({ manifest, session, kinds }: OrderComposerProps) {
  const { id } = useSourceInfo();
  const { entities, status } = useGame();
  const draft = useSource((state) => state.draft);
  const selected = useSource((state) => state.selectedEntity);
  const lock = useMotionLock();
  const [isHeld, setHeld] = useState(false);

  // An earlier order that is edited brings its entity and its hold along.
  const [seenDraft, setSeenDraft] = useState(draft);
  if (draft !== seenDraft) {
    setSeenDraft(draft);
    if (typeof draft?.params.hold === 'boolean') setHeld(draft.params.hold);
  }
  useEffect(() => {
    if (typeof draft?.params.entity === 'string') patchSource(id, { selectedEntity: draft.params.entity });
  }, [id, draft]);

  const granted = [...kinds].filter(([type]) => session.actionTypes.includes(type));
  const steerable = new Set(granted.map(([, kind]) => kind.entity_type));
  const entity = entities?.get(selected ?? '');
  const legal = granted.filter(([type]) => entity?.affordances.includes(type));
  const chosen = legal.find(([type]) => type === draft?.type);
  const obstacle = obstacleIn(status);

  const listed = [...(entities?.values() ?? [])].filter((it) => it === entity || steerable.has(it.class));
  const options = [
    ...(entity ? [] : [{ value: '', label: 'Choose an entity…' }]),
    ...listed.map((it) => ({ value: it.id, label: `${it.id} · ${it.class}` })),
  ];
  const whyNone = () => {
    if (!entity && selected !== undefined) return `${selected} is not in the game now.`;
    if (!entity) return 'Choose an entity here, in the scene tree or in the 3D view.';
    if (!steerable.has(entity.class)) return `The game lets nobody steer ${entity.id}.`;
    return `The game has not asked about ${entity.id} yet, so what is legal is not known.`;
  };

  const canSend = entity && chosen && !lock && !obstacle;
  const send = (event: SubmitEvent | KeyboardEvent) => {
    event.preventDefault();
    if (!canSend) return;
    const basis_ts_mono_ns = newestDrawn(id, session.id)?.ts_mono_ns;
    engine
      .submit(id, { type: chosen[0], params: { entity: entity.id, hold: isHeld }, basis_ts_mono_ns })
      // A refusal by the world is an action's outcome, and is shown in the list.
      .catch((error: unknown) => toProblem(error).kind === 'refused' || reportProblem(error));
  };

  return (
    <form
      className="composer-form"
      onSubmit={send}
      onKeyDownCapture={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && send(event)}
    >
      <div className="toolbar composer-bar">
        <Select
          className="grow"
          label="Entity"
          value={entity?.id ?? ''}
          options={options}
          onChange={(selectedEntity) => patchSource(id, { selectedEntity })}
        />
      </div>
      <div className="stack scroll composer-fields">
        {obstacle && <Note tone="warn">{obstacle}</Note>}
        {!obstacle && status.paused === true && (
          <Note>The game is paused. An order waits until it goes on.</Note>
        )}
        {typeof status.upstream_error === 'string' && <Note tone="warn">{status.upstream_error}</Note>}
        {!obstacle && legal.length === 0 && <p className="muted">{whyNone()}</p>}
        {!obstacle && entity && legal.length > 0 && (
          <div className="orders" role="radiogroup" aria-label="Legal actions">
            {legal.map(([type, { slot, action }], index) => (
              <Fragment key={type}>
                {(index === 0 || slot !== legal[index - 1]?.[1].slot) && (
                  <div className="heading">{slot ?? 'Legal now'}</div>
                )}
                <label className="row order">
                  <input
                    type="radio"
                    name="order"
                    checked={type === chosen?.[0]}
                    onChange={() => patchSource(id, { draft: { type, params: { entity: entity.id } } })}
                  />
                  <strong>{action}</strong>
                  <span className="muted grow">{findActionType(manifest, type)?.description}</span>
                </label>
              </Fragment>
            ))}
          </div>
        )}
      </div>
      <div className="stack composer-send">
        <Checkbox checked={isHeld} onChange={setHeld}>
          Hold it until I cancel
        </Checkbox>
        <p className="muted">
          {lock ?? 'An order takes effect when the game next asks, and so does a cancel.'}
        </p>
        <Button type="submit" look="primary" icon={Send} disabled={!canSend}>
          <span className="clip">
            {entity && chosen ? `Send ${chosen[1].action} to ${entity.id}` : 'Send an order'}
          </span>
        </Button>
      </div>
    </form>
  );
}
