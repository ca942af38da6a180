import type { ParamRow } from '#shared/api/approvals.ts';
import { Note } from '../../ui/messages.tsx';

const MAX_ROWS = 200;

/** Characters that reorder or hide text would make a value look like another. */
const revealed = (text: string) =>
  text.replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ''}}`);

/** `text` is all of them as the world sent them, for when there are too many to list. */
export function Params({ rows, text }: { rows: ParamRow[]; text?: string }) {
  if (rows.length === 0) return <p className="muted">It has no params.</p>;
  return (
    <>
      <dl className="facts request-params" aria-label="Params">
        {rows.slice(0, MAX_ROWS).map(({ path, text: value, unit }, index) => (
          <div key={index}>
            <dt>
              <code>{revealed(path)}</code>
            </dt>
            <dd>
              <code>{revealed(value)}</code> {unit && <span className="muted">{unit}</span>}
            </dd>
          </div>
        ))}
      </dl>
      {text !== undefined && rows.length > MAX_ROWS && (
        <Note tone="warn">
          There are {rows.length} values. In full: <code>{revealed(text)}</code>
        </Note>
      )}
    </>
  );
}
