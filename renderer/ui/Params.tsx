import type { ParamRow } from '#shared/control/approvals/inbox.ts';
import { joinVectors } from '#shared/control/approvals/params.ts';
import { Note } from './messages.tsx';

const MAX_ROWS = 200;

/** Characters that reorder or hide text would make a value look like another. */
const revealed = (text: string) =>
  text.replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ''}}`);

/** `text` is all of them as the world sent them, for when there are too many to list. */
export function Params({ rows: values, text }: { rows: ParamRow[]; text?: string }) {
  const rows = joinVectors(values);
  if (rows.length === 0) return <p className="muted">None.</p>;
  return (
    <>
      <dl className="facts params" aria-label="Params">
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
          There are {values.length} values. In full: <code>{revealed(text)}</code>
        </Note>
      )}
    </>
  );
}

const BRIEF_VALUES = 3;

/** Enough of them, on one line, to tell a request from its neighbours. Measures say the most. */
export function briefParams(values: ParamRow[]): string {
  const rows = joinVectors(values.slice(0, MAX_ROWS));
  const measures = rows.filter(({ unit }) => unit);
  return (measures.length > 0 ? measures : rows)
    .slice(0, BRIEF_VALUES)
    .map(({ text, unit = '' }) => `${revealed(text.slice(0, 80))} ${unit}`.trim())
    .join(' · ');
}
