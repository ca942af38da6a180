import type { Pose } from '../awp/schemas/common.ts';
import { isObject } from '../base/json.ts';
import type { Field } from './field.ts';
import { isTooLargeForForm } from './form-size.ts';

/** The scene entity that an action is aimed at. */
export interface Subject {
  id: string;
  pose?: Pose;
}

export interface FormContext {
  frame?: string;
  subject?: Subject;
}

const MAX_FILLED_DEPTH = 3;
const SUBJECT_KEY = /entity|target|object|item|(^|_)id$/;

/**
 * What a required field holds before anything is typed. Numbers, text and booleans are never made up: only a
 * default that the schema states, a lone choice, and a pose's frame and upright rotation are filled in.
 */
export function initialValue(field: Field, context: FormContext, depth = 0): unknown {
  if (field.fallback !== undefined) return field.fallback;
  switch (field.kind) {
    case 'choice':
      return field.options.length === 1 ? field.options[0] : undefined;
    case 'pose':
      return { ...(context.frame !== undefined && { frame: context.frame }), q: [0, 0, 0, 1] };
    case 'list':
      return [];
    case 'object': {
      if (depth === 0 && isTooLargeForForm(field)) return {};
      const required =
        depth < MAX_FILLED_DEPTH ? field.properties().filter(({ isRequired }) => isRequired) : [];
      const entries = required.map(
        ({ key, field: child }) => [key, initialValue(child, context, depth + 1)] as const,
      );
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    default:
      return undefined;
  }
}

/** An action's first params. A subject fills the field that names an entity, or failing that a pose. */
export function initialParams(field: Field, context: FormContext): Record<string, unknown> {
  const initial = initialValue(field, context);
  const params = isObject(initial) ? initial : {};
  const { subject } = context;
  if (!subject || field.kind !== 'object') return params;

  const properties = field.properties();
  const names = properties.filter(
    ({ field: child }) =>
      child.kind === 'text' || (child.kind === 'choice' && child.options.includes(subject.id)),
  );
  const name = names.find(({ key }) => SUBJECT_KEY.test(key)) ?? names.find(({ isRequired }) => isRequired);
  if (name) return { ...params, [name.key]: subject.id };
  const pose = properties.find(({ field: child }) => child.kind === 'pose');
  return pose && subject.pose ? { ...params, [pose.key]: subject.pose } : params;
}
