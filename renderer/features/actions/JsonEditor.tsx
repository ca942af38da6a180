import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { use, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { isObject, parseJson } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { FormContext, useUnreadable } from './form-context.ts';
import { masked, unmasked } from './masked-json.ts';

const HIGHLIGHT = HighlightStyle.define([
  { tag: tags.number, color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.bool, tags.null], color: 'var(--violet)' },
]);

/** Indented, with each vector kept on one line. */
const print = (value: unknown) =>
  value === undefined
    ? ''
    : JSON.stringify(value, null, 2).replace(/\[\n[-+\d\s.,enul]*\]/g, (vector) =>
        vector.replace(/\s+/g, '').replaceAll(',', ', '),
      );

interface JsonEditorProps {
  label: string;
  /** The JSON pointer of the value within the params; at the root it must be an object. */
  path: string;
  value: unknown;
  onChange: (value: unknown) => void;
}

export default function JsonEditor({ label, path, value, onChange }: JsonEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  /** The value that the text last stood for. Text is replaced only when the value is changed from outside. */
  const shown = useRef('');
  const [fault, setFault] = useState<string>();
  const { violations, passwords } = use(FormContext);
  useUnreadable(path, fault !== undefined);

  const read = useEffectEvent((text: string) => {
    try {
      const parsed = text.trim() === '' ? undefined : unmasked(parseJson(text), value, passwords);
      if (path === '' && !isObject(parsed)) throw new Error('Params must be a JSON object.');
      setFault(undefined);
      if (shown.current === print(parsed)) return;
      shown.current = print(parsed);
      onChange(parsed);
    } catch (error) {
      setFault(messageOf(error));
    }
  });

  useLayoutEffect(() => {
    shown.current = '';
    const view = (editor.current = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        json(),
        history(),
        bracketMatching(),
        syntaxHighlighting(HIGHLIGHT),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) read(state.doc.toString());
        }),
      ],
    }));
    return () => view.destroy();
  }, [label]);

  useLayoutEffect(() => {
    if (print(value) === shown.current) return;
    shown.current = print(value);
    const text = print(masked(value, passwords));
    editor.current?.dispatch({ changes: { from: 0, to: editor.current.state.doc.length, insert: text } });
  }, [value, label, passwords]);

  const errors = fault
    ? [fault]
    : violations
        .filter((violation) => path === '' || violation.path.startsWith(`${path}/`))
        .map((violation) => `${violation.path} ${violation.message}`);
  return (
    <div className="field">
      <div ref={host} className="json-editor" />
      {errors.map((error) => (
        <small key={error} className="toned" data-tone="fault">
          {error}
        </small>
      ))}
    </div>
  );
}
