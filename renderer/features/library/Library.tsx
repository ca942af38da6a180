import './library.css';
import { Pin, PinOff, Trash2 } from 'lucide-react';
import { useRef, useState } from 'react';
import type { LibraryEntry } from '#shared/api/recordings.ts';
import { formatBytes, formatDuration } from '#shared/base/format.ts';
import { describeOutcome } from '#shared/model/integrity-words.ts';
import { PRODUCT } from '#shared/base/product.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { infoOf } from '../../sdk/source.ts';
import { attempt, showSource, useStudio } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Labelled, SearchInput, TextInput } from '../../ui/inputs.tsx';
import { Badge, Note } from '../../ui/messages.tsx';
import { Popover, PopoverClose } from '../../ui/overlays.tsx';
import { DeletionNote, useDeletion } from './DeletionNote.tsx';
import { useLibrary } from './use-library.ts';

const LISTED_ENTRIES = 100;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** What tells apart the sessions of one world. */
function holderOf({ holder, runs, isShift }: LibraryEntry): string | undefined {
  if (isShift || !holder) return isShift ? 'approvals' : undefined;
  const agent = [holder.agent ?? 'an agent', runs?.versions.join(', ')].filter(Boolean).join(' ');
  return `${holder.embodiments.join(', ')}, by ${holder.agent === PRODUCT.name ? 'the studio' : agent}`;
}

function termsOf({ runs }: LibraryEntry): string {
  const { least, most } = runs?.seeds ?? {};
  const seeds = least !== undefined && (least === most ? `seed ${least}` : `seeds ${least}–${most}`);
  return [seeds, runs?.task].filter(Boolean).join(' · ');
}

const wordsOf = (entry: LibraryEntry) =>
  [
    entry.keptAs,
    entry.world,
    holderOf(entry),
    termsOf(entry),
    entry.outcome && describeOutcome(entry.outcome),
    when.format(entry.startedMs),
  ]
    .join(' ')
    .toLowerCase();

function KeepForm({ entry, onDone }: { entry: LibraryEntry; onDone: () => void }) {
  const { id, keptAs, isAutomatic, world } = entry;
  const [name, setName] = useState(keptAs ?? world ?? '');
  const deletion = useDeletion(keptAs === undefined ? undefined : { kind: 'unkeep', recordingId: id });
  const keep = () => attempt(engine.keepRecording(id, name.trim()).then(onDone));
  const keepButton = useRef<HTMLButtonElement>(null);
  return (
    <>
      <Labelled label="Name">
        <TextInput
          value={name}
          maxLength={200}
          onChange={setName}
          onKeyDown={({ key }) => key === 'Enter' && keepButton.current?.click()}
        />
      </Labelled>
      {isAutomatic && <p className="muted">The studio kept this. Keep it yourself to free its quota.</p>}
      <DeletionNote subject="To stop keeping it" deletion={deletion} />
      <div className="row">
        <PopoverClose asChild ref={keepButton}>
          <Button look="primary" disabled={name.trim() === ''} onClick={keep}>
            {keptAs === undefined || isAutomatic ? 'Keep' : 'Rename'}
          </Button>
        </PopoverClose>
        {keptAs !== undefined && (
          <PopoverClose asChild>
            <Button
              icon={PinOff}
              disabled={!deletion}
              onClick={() => attempt(engine.unkeepRecording(id).then(onDone))}
            >
              Stop keeping
            </Button>
          </PopoverClose>
        )}
      </div>
    </>
  );
}

function Entry({ entry, onChange }: { entry: LibraryEntry; onChange: () => void }) {
  const { id, path, world = 'Unknown world', startedMs, durationNs, bytes, outcome, state, keptAs } = entry;
  const name = keptAs ?? world;
  const about = [name !== world && world, holderOf(entry)].filter(Boolean).join(' · ');
  const hasFaults = outcome && outcome.failed + outcome.eStops > 0;
  return (
    <li className="row saved-world library-entry">
      <button
        type="button"
        className="grow"
        onClick={() => (infoOf(id) ? showSource(id) : attempt(openPaths([path])))}
      >
        <span className="row">
          <strong className="clip">{name}</strong>
          {about && <span className="muted clip">{about}</span>}
          {state !== 'closed' && <Badge tone={state === 'recording' ? 'good' : 'warn'}>{state}</Badge>}
          <span className="grow" />
          <span className="muted">{when.format(startedMs)}</span>
        </span>
        <span className="row muted">
          <span className="toned clip" data-tone={hasFaults ? 'fault' : 'muted'}>
            {outcome && describeOutcome(outcome)}
          </span>
          <span className="clip grow" title={termsOf(entry)}>
            {termsOf(entry) && `· ${termsOf(entry)}`}
          </span>
          {formatDuration(durationNs)} · {formatBytes(bytes)}
        </span>
      </button>
      <Popover
        label={`Keep ${name}`}
        trigger={<IconButton icon={Pin} label={`Keep ${name}`} aria-pressed={keptAs !== undefined} />}
      >
        <KeepForm entry={entry} onDone={onChange} />
      </Popover>
      <IconButton
        icon={Trash2}
        label={`Delete ${name}`}
        disabled={state === 'recording'}
        onClick={() => showDialog({ kind: 'delete', entry })}
      />
    </li>
  );
}

/** What the flight recorder holds, and how much room it has. */
export function Library() {
  const { view, refresh } = useLibrary();
  const [search, setSearch] = useState({ text: '', entries: 0 });

  if (!view) return null;

  const { entries, budgetBytes, unkeptBytes, keptBytes, incidentBytes, incidentQuotaBytes } = view;
  const found = entries.filter((entry) => wordsOf(entry).includes(search.text.toLowerCase()));
  // Deleting the last result ends the search.
  if (found.length === 0 && entries.length < search.entries) setSearch({ text: '', entries: 0 });
  return (
    <section className="card stack" aria-label="Library">
      <div className="row">
        <h2 className="grow">Library</h2>
        <span className="grow" />
        <span className="muted">
          {formatBytes(unkeptBytes)} of {formatBytes(budgetBytes)}
          {keptBytes > 0 && `, and ${formatBytes(keptBytes)} kept`}
        </span>
        {entries.length > 0 && (
          <Button onClick={() => useStudio.setState({ overview: 'runs' })}>Score runs</Button>
        )}
        <Button onClick={() => showDialog({ kind: 'settings' })}>Budget…</Button>
      </div>
      <meter value={unkeptBytes} max={budgetBytes} aria-label="Share of the budget in use" />
      {incidentBytes > 0 && (
        <p className="muted">
          Incidents kept by the studio: {formatBytes(incidentBytes)} of {formatBytes(incidentQuotaBytes)}
        </p>
      )}
      {incidentBytes >= incidentQuotaBytes && (
        <Note tone="warn">
          New incidents are not kept by themselves. Delete earlier ones, keep them yourself, or raise the
          budget.
        </Note>
      )}
      {(entries.length > 6 || search.text !== '') && (
        <div className="row">
          <SearchInput
            label="Search the library"
            value={search.text}
            onChange={(text) => setSearch({ text, entries: entries.length })}
          />
        </div>
      )}
      {entries.length === 0 ? (
        <p className="muted">Every session is recorded here, so you can go back to it.</p>
      ) : (
        <ul className="library-list">
          {found.slice(0, LISTED_ENTRIES).map((entry) => (
            <Entry key={entry.id} entry={entry} onChange={refresh} />
          ))}
        </ul>
      )}
      {entries.length > 0 && found.length === 0 && <p className="muted">No recording matches.</p>}
      {found.length > LISTED_ENTRIES && (
        <p className="muted">Search to find the {found.length - LISTED_ENTRIES} older ones.</p>
      )}
    </section>
  );
}
