import { X } from 'lucide-react';
import type { RecentFile } from '#shared/api/settings.ts';
import { engine } from '../../sdk/engine.ts';
import { openPaths } from '../../sdk/open-files.ts';
import { attempt } from '../../sdk/studio.ts';
import { IconButton } from '../../ui/Button.tsx';

export function RecentFiles({ files }: { files: RecentFile[] }) {
  if (files.length === 0) return null;
  return (
    <section className="card stack" aria-label="Recent files">
      <h2>Recent files</h2>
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
    </section>
  );
}
