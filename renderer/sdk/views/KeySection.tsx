import { Fragment } from 'react';
import { shortcutLabel } from '../shortcuts.ts';

export type KeyRow = [does: string, ...keys: string[]];

/** A part of the shortcut sheet. */
export function KeySection({ title, rows }: { title: string; rows: KeyRow[] }) {
  return (
    <section>
      <h3 className="heading">{title}</h3>
      <dl>
        {rows.map(([does, ...keys], index) => (
          <Fragment key={index}>
            <dt className="clip">{does}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key} className="key">
                  {shortcutLabel(key)}
                </kbd>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
