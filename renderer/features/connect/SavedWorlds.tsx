import { KeyRound, Trash2 } from 'lucide-react';
import type { EngineState } from '#shared/api/engine.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Badge } from '../../ui/messages.tsx';

const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const formatDay = (iso: string) => (Number.isNaN(Date.parse(iso)) ? '' : day.format(new Date(iso)));

export function SavedWorlds({ worlds }: { worlds: EngineState['savedWorlds'] }) {
  if (worlds.length === 0) return null;
  return (
    <section className="card stack" aria-label="Saved worlds">
      <h2>Saved worlds</h2>
      <ul className="library-list">
        {worlds.map(({ url, name, caFile, certFile, keyFile, allowCleartextToken, hasToken, openedAt }) => (
          <li key={url} className="row saved-world">
            <button
              type="button"
              className="row grow"
              onClick={() =>
                attempt(engine.connect({ address: { url, caFile, certFile, keyFile, allowCleartextToken } }))
              }
            >
              <strong className="clip">{name}</strong>
              <code className="muted clip grow">{url}</code>
              {hasToken && <Badge icon={KeyRound}>token kept</Badge>}
              <span className="muted">{formatDay(openedAt)}</span>
            </button>
            <IconButton
              icon={Trash2}
              label={`Forget ${name} at ${url}`}
              onClick={() => attempt(engine.forgetWorld(url))}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
