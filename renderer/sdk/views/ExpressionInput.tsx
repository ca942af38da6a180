import './expression.css';
import {
  useEffect,
  useEffectEvent,
  useId,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
} from 'react';
import { toProblem } from '#shared/base/problem.ts';
import type { Completion } from '#shared/expressions/completion.ts';
import type { Mistake } from '#shared/expressions/error.ts';
import type { Description } from '#shared/expressions/evaluator.ts';
import type { Inspection } from '#shared/expressions/inspection.ts';

interface ExpressionInputProps {
  label: string;
  placeholder?: string;
  value: string;
  onChange: (text: string) => void;
  inspect: (text: string, caret?: number) => Promise<Inspection>;
  /** What `inspect` looks at, if that may change. The text is then inspected again. */
  subject?: string;
  autoFocus?: boolean;
}

export const mistakeText = ({ title, advice }: Mistake) => [`${title}.`, advice].filter(Boolean).join(' ');

function descriptionText({ type, elements, unit, channel }: Description): string {
  const kind = elements
    ? `${elements.length} ${type}s`
    : { number: 'A number', condition: 'A condition', text: 'Text' }[type];
  return `${kind}${unit ? ` in ${unit}` : ''}, ${channel === undefined ? 'for the whole run' : `for each frame of ${channel}`}`;
}

/** The answer is that for the text which it holds, and may be behind what is typed. */
function useInspection(
  text: string,
  caret: number | undefined,
  inspect: ExpressionInputProps['inspect'],
  subject?: string,
) {
  const [inspection, setInspection] = useState<Inspection & { text: string }>();
  const ask = useEffectEvent(inspect);
  useEffect(() => {
    let isCurrent = true;
    const failed = (error: unknown): Inspection => ({
      completions: [],
      mistake: { ...toProblem(error), place: [0, 0], isAbsent: false },
    });
    void ask(text, caret)
      .catch(failed)
      .then((answer) => isCurrent && setInspection({ ...answer, text }));
    return () => void (isCurrent = false);
  }, [text, caret, subject]);
  return inspection;
}

/** A field for an expression, which completes names and underlines a mistake. Enter is left to its form. */
export function ExpressionInput({
  label,
  value,
  onChange,
  inspect,
  subject,
  ...props
}: ExpressionInputProps) {
  const id = useId();
  const [input, underlay] = [useRef<HTMLInputElement>(null), useRef<HTMLSpanElement>(null)];
  /** Set while completions are wanted. */
  const [caret, setCaret] = useState<number>();
  const [chosen, setChosen] = useState(-1);
  const inspection = useInspection(value, caret, inspect, subject);
  const isCurrent = inspection?.text === value;
  const completions = (caret === undefined ? [] : (inspection?.completions ?? [])).filter(
    ({ insert, from }) => insert !== inspection?.text.slice(from, caret),
  );
  const mistake = value.trim() === '' || completions.length > 0 ? undefined : inspection?.mistake;
  const [from, to] = (isCurrent && mistake?.place) || [0, 0];

  // What is merely unfinished is no fault while it is being typed.
  const tone =
    mistake && mistake.place[0] < mistake.place[1] ? (mistake.isAbsent ? 'warn' : 'fault') : undefined;

  const type = (text: string, at: number | undefined) => {
    onChange(text);
    setCaret(at);
    setChosen(-1);
  };
  const accept = ({ insert, from: start, detail }: Completion) => {
    const rest = value.slice(caret).replace(/^[\w$]*/, '');
    const before =
      value.slice(0, start) +
      insert +
      (detail === 'channel' && rest === '' && !/(age|time)\($/.test(value.slice(0, start)) ? '.' : '');
    type(before + rest, before.length);
  };
  useLayoutEffect(() => {
    if (caret !== undefined) input.current?.setSelectionRange(caret, caret);
    underlay.current?.scrollTo({ left: input.current?.scrollLeft });
  }, [caret, input, underlay, to]);
  useEffect(
    () => document.getElementById(`${id}-${chosen}`)?.scrollIntoView({ block: 'nearest' }),
    [id, chosen],
  );

  /** The list on screen is of what was typed a moment ago, so a quick Tab waits for that of the present text. */
  const completeLater = async () => {
    const [first] = (await inspect(value, caret).catch(() => undefined))?.completions ?? [];
    if (first && input.current?.value === value) accept(first);
  };
  const press = (event: KeyboardEvent<HTMLInputElement>) => {
    const { key, shiftKey, currentTarget } = event;
    const taken =
      isCurrent &&
      completions[key === 'Tab' && !shiftKey ? Math.max(0, chosen) : key === 'Enter' ? chosen : -1];
    if (taken) accept(taken);
    else if (key === 'Tab' && !shiftKey && completions.length > 0) void completeLater();
    else if (key === 'ArrowDown' && caret === undefined)
      setCaret(currentTarget.selectionStart ?? value.length);
    else if (key === 'ArrowDown') setChosen(Math.min(completions.length - 1, chosen + 1));
    else if (key === 'ArrowUp') setChosen(Math.max(-1, chosen - 1));
    else {
      if (['Enter', 'ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) setCaret(undefined);
      return;
    }
    event.preventDefault();
  };
  const isListing = completions.length > 0;
  // A popover or a dialog hears of Escape on the document, before the field does.
  useEffect(() => {
    if (!isListing) return undefined;
    const close = (event: globalThis.KeyboardEvent) => {
      if (event.key !== 'Escape') return;
      event.stopPropagation();
      setCaret(undefined);
    };
    window.addEventListener('keydown', close, true);
    return () => window.removeEventListener('keydown', close, true);
  }, [isListing]);

  return (
    <div className="expression">
      <span className="input mono">
        <span className="expression-underlay" aria-hidden ref={underlay}>
          {value.slice(0, from)}
          <u data-tone={tone}>{value.slice(from, to)}</u>
          {value.slice(to)}
        </span>
        <input
          ref={input}
          role="combobox"
          aria-label={label}
          aria-autocomplete="list"
          aria-expanded={isListing}
          aria-controls={isListing ? id : undefined}
          aria-activedescendant={isListing && chosen >= 0 ? `${id}-${chosen}` : undefined}
          aria-describedby={`${id}-status`}
          aria-invalid={tone === 'fault'}
          spellCheck={false}
          autoComplete="off"
          value={value}
          onChange={({ target }) => {
            const at = target.selectionStart ?? 0;
            type(target.value, /[\w$.("[/]/.test(target.value[at - 1] ?? '') ? at : undefined);
          }}
          onKeyDown={press}
          onPointerDown={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
          onScroll={({ currentTarget }) => underlay.current?.scrollTo({ left: currentTarget.scrollLeft })}
          {...props}
        />
      </span>
      <p id={`${id}-status`} className="expression-status" data-tone={tone} role="status">
        {mistake ? mistakeText(mistake) : inspection?.description && descriptionText(inspection.description)}
      </p>
      {isListing && (
        <ul id={id} className="expression-completions" role="listbox" aria-label="Completions">
          {completions.map((completion, at) => (
            <li
              key={`${completion.from}${completion.insert}`}
              id={`${id}-${at}`}
              className="list-row"
              role="option"
              aria-selected={at === chosen}
              onPointerDown={(event) => {
                event.preventDefault();
                if (isCurrent) accept(completion);
              }}
            >
              <code className="clip">{completion.label}</code>
              <span className="muted clip">{completion.detail}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
