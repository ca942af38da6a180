import { useState } from 'react';
import { LIMITS } from '#shared/base/limits.ts';
import { MAX_WATCH_NAME_CHARACTERS, type Watch } from '#shared/data/watch.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { askToNotify } from '../../sdk/notify.ts';
import { savePreferences } from '../../sdk/preferences.ts';
import { query } from '../../sdk/query.ts';
import { infoOf, useSourceInfo } from '../../sdk/source.ts';
import { announceWhile, attempt } from '../../sdk/studio.ts';
import { ExpressionInput } from '../../sdk/views/ExpressionInput.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, TextInput } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';
import { useWatches } from './use-watches.ts';

export function WatchDialog({ edited }: { edited?: Watch }) {
  const { id } = useSourceInfo();
  const { watches, hasRoom } = useWatches();
  const [watch, setWatch] = useState<Watch>(edited ?? { name: '', expression: '' });
  const change = (part: Partial<Watch>) => setWatch({ ...watch, ...part });
  const expression = watch.expression.trim();
  const name = watch.name.trim() || expression.slice(0, MAX_WATCH_NAME_CHARACTERS);
  const isTaken = name !== edited?.name && watches.some((each) => each.name === name);
  const inspect = (text: string, caret?: number) =>
    query(id, 'expression', { text, caret, type: 'condition', over: 'samples' }, 'live');
  /** It may name what has not come yet, such as a fault that is reported only when it happens. */
  async function save(): Promise<void> {
    const { mistake } = await inspect(expression);
    if (mistake && !mistake.isAbsent) return;
    savePreferences(id, { watches: { [edited?.name ?? name]: { ...watch, name, expression } } });
    showDialog();
  }
  const remove = (removed: Watch) => {
    showDialog();
    savePreferences(id, { watches: { [removed.name]: null } });
    announceWhile(
      () => infoOf(id) !== undefined,
      `Removed the watch “${removed.name}”.`,
      () => savePreferences(id, { watches: { [removed.name]: removed } }),
    );
  };
  const isFull = !edited && !hasRoom;
  return (
    <Sheet
      title={edited ? 'Change the watch' : 'Add a watch'}
      verb={edited ? 'Save' : 'Add'}
      isReady={expression !== '' && !isTaken && !isFull}
      aside={edited && <Button onClick={() => remove(edited)}>Remove the watch</Button>}
      onSubmit={() => attempt(save())}
    >
      <div className="labelled">
        <span>Condition</span>
        <ExpressionInput
          label="Condition"
          placeholder="Such as held(norm(a.v_mps) > 1, 0.5)"
          value={watch.expression}
          onChange={(text) => change({ expression: text })}
          inspect={inspect}
        />
      </div>
      <Labelled label="Name">
        <TextInput
          value={watch.name}
          placeholder={name}
          maxLength={MAX_WATCH_NAME_CHARACTERS}
          aria-invalid={isTaken}
          onChange={(text) => change({ name: text })}
        />
      </Labelled>
      {isTaken && <Note tone="warn">Another watch has that name.</Note>}
      {isFull && (
        <Note tone="warn">A world has at most {LIMITS.watches} watches, and needs a manifest for any.</Note>
      )}
      <Checkbox
        checked={watch.notifies ?? false}
        onChange={(notifies) => {
          askToNotify();
          change({ notifies });
        }}
      >
        Notify me when it begins to hold, live
      </Checkbox>
      <Checkbox checked={watch.keeps ?? false} onChange={(keeps) => change({ keeps })}>
        Keep the two minutes before and after in the library
      </Checkbox>
      <p className="muted">It marks the timeline of every session and recording of this world.</p>
    </Sheet>
  );
}
