import { FolderOpen, X } from 'lucide-react';
import type { RecentFile } from '#shared/api/settings.ts';
import { engine } from '../../state/engine.ts';
import { chooseAndOpen, openPaths } from '../../state/open-files.ts';
import { attempt } from '../../state/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';

export function RecentFiles({ files }: { files: RecentFile[] }) {
  return (
    <section className="card stack" aria-label="Recordings and logs">
      <div className="row">
        <h2>Recordings and logs</h2>
        <span className="grow" />
        <Button icon={FolderOpen} onClick={() => attempt(chooseAndOpen())}>
          Open files…
        </Button>
      </div>
      {files.length === 0 ? (
        <p className="muted">
          Audit logs, replay bundles, wire traces and recordings. You can drop them on this window.
        </p>
      ) : (
        <ul className="library-list">
          {files.map(({ path }) => {
            const name = path.split(/[\\/]/).at(-1);
            return (
              <li key={path} className="row saved-world">
                <button
                  type="button"
                  className="row grow"
                  title={path}
                  onClick={() => attempt(openPaths([path]))}
                >
                  <strong className="clip">{name}</strong>
                  <span className="muted clip grow">{path}</span>
                </button>
                <IconButton
                  icon={X}
                  label={`Remove ${name ?? path} from this list`}
                  onClick={() => attempt(engine.forgetFile(path))}
                />
              </li>
            );
          })}
        </ul>
      )}
    </section>
  );
}
