import { createContext, use, useEffect, useEffectEvent } from 'react';
import type { Envelope } from '#shared/awp/schemas/manifest.ts';
import type { Field } from '#shared/forms/field.ts';
import type { Violation } from '#shared/base/problem.ts';

interface Form {
  /** What the engine finds wrong with the params as they stand. */
  violations: Violation[];
  /** A field that is merely still empty is not pointed out until the user tries to send. */
  showsMissing: boolean;
  envelope?: Envelope;
  frames: string[];
  /** The names of the params that are never shown. */
  passwords: string[];
  defaultFrame?: string;
  markUnreadable: (path: string, isUnreadable: boolean) => void;
}

export const FormContext = createContext<Form>({
  violations: [],
  showsMissing: false,
  frames: [],
  passwords: [],
  markUnreadable: () => undefined,
});

/** An editor whose text is not in the draft says so, or the last value that it could read would be sent. */
export function useUnreadable(path: string, isUnreadable: boolean): void {
  const { markUnreadable } = use(FormContext);
  const mark = useEffectEvent(markUnreadable);
  useEffect(() => {
    mark(path, isUnreadable);
    return () => mark(path, false);
  }, [path, isUnreadable]);
}

export interface EditorProps<Kind extends Field['kind'] = Field['kind']> {
  field: Field & { kind: Kind };
  keys: (string | number)[];
  /** `undefined` is absent, which is not the same as empty, zero or null. */
  value: unknown;
  isRequired: boolean;
  onChange: (value: unknown) => void;
}
