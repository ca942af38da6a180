import type { ManifestChange } from '#shared/model/manifest-changes.ts';
import { previewJson } from '../../ui/json-rows.ts';
import { Note } from '../../ui/messages.tsx';

function describe({ before, after }: ManifestChange): string {
  if (before === undefined) return typeof after === 'object' ? 'added' : `added: ${previewJson(after, true)}`;
  return after === undefined ? 'removed' : `${previewJson(before, true)} → ${previewJson(after, true)}`;
}

export function ManifestChanges({ changes }: { changes: ManifestChange[] }) {
  return (
    <Note tone="warn">
      <strong>The manifest has changed since the last session</strong>
      <ul tabIndex={0} aria-label="Manifest changes">
        {changes.map((change, index) => (
          <li key={index}>
            <code>{change.path.join(' › ')}</code> <span className="muted">{describe(change)}</span>
          </li>
        ))}
      </ul>
      <p className="muted">Your earlier choices are filled in, as far as they still apply.</p>
    </Note>
  );
}
