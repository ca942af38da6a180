import { KeyRound, Trash2 } from 'lucide-react';
import type { EngineState } from '#shared/api/engine.ts';
import { askFirst } from '../../sdk/confirmation.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Badge } from '../../ui/messages.tsx';

const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const formatDay = (iso: string) => (Number.isNaN(Date.parse(iso)) ? '' : day.format(new Date(iso)));

/** A token cannot be shown or restored, so the user is asked first. */
function forget(name: string, url: string, hasToken: boolean): void {
  const proceed = () => attempt(engine.forgetWorld(url));
  const consequence = 'The token that is kept for it is deleted too.';
  if (hasToken)
    askFirst({ title: `Forget ${name}?`, consequence, verb: 'Forget', refusal: 'Keep it', proceed });
  else proceed();
}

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
              onClick={() => forget(name, url, hasToken)}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
