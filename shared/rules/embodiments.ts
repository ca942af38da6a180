import type { Embodiment } from '../awp/schemas/manifest.ts';
import { error, type RuleFamily } from './rule.ts';
import type { SessionTerms } from './session-terms.ts';

const BOUND_TWICE = error(
  'AWP-EMB-001',
  'Two sessions control one embodiment',
  'Refuse the second with AWP_EMBODIMENT_UNAVAILABLE, or declare shared_control.',
);
const OBSERVER_ACTS = error(
  'AWP-EMB-004',
  'An observer was granted action types',
  'Grant a session with no embodiment its channels only.',
);
const MIXED_GROUPS = error(
  'AWP-EMB-005',
  'Embodiments were bound together without a common multi_bind_group',
  'Refuse the session with AWP_EMBODIMENT_UNAVAILABLE, or put them in one group.',
);
const WRONG_TARGET = error(
  'AWP-EMB-005',
  'An action of a session with several embodiments was admitted without one that can do it',
  'Refuse a submission that has no embodiment_id, or whose embodiment lacks that type.',
);

const declaredAs = ({ world }: SessionTerms, name: string | undefined): Embodiment | undefined =>
  world?.manifest.embodiments.find(({ id }) => id === name);

/** A session binds only what it may, and acts only through what it has bound. */
export const embodiments: RuleFamily = (source) => {
  /** The session that was last given each exclusive embodiment. */
  const holders = new Map<string, { id: string; openedNs: number }>();

  return {
    ready({ record, request, ready, terms }) {
      if (request?.method !== 'session.open') return;
      const bound = terms.session.facts.embodiments;
      const { action_types } = ready.granted;
      if (bound.length === 0 && action_types.length > 0)
        source.report(record, 'world', OBSERVER_ACTS, `It has ${action_types.join(', ')}.`);
      const declared = bound.flatMap((name) => declaredAs(terms, name) ?? []);
      const groups = new Set(declared.map(({ multi_bind_group }) => multi_bind_group));
      if (declared.length > 1 && (groups.size > 1 || groups.has(undefined)))
        source.report(record, 'world', MIXED_GROUPS, `They are ${bound.join(', ')}.`);
      for (const { id, shared_control } of declared)
        if (!shared_control) holders.set(id, { id: ready.session_id, openedNs: record.timeNs });
    },

    message({ record, request, terms, submit, action, isAdmission }) {
      if (!isAdmission || !terms?.hasOpenRequest || !submit || !request) return;
      const name = action?.intent?.embodiment;
      const { id, embodiments: bound } = terms.session.facts;
      const isUnable = declaredAs(terms, name)?.action_types.includes(submit.type) === false;
      if (bound.length > 1 && (submit.embodiment_id === undefined || isUnable))
        source.report(record, 'world', WRONG_TARGET, `It is “${submit.action_id}”.`);
      // Logs that were joined may be those of two worlds.
      const holder = name === undefined || source.fold.log ? undefined : holders.get(name);
      if (holder && holder.id !== id && holder.openedNs < request.timeNs)
        source.report(
          record,
          'world',
          BOUND_TWICE,
          `“${submit.action_id}” was admitted after ${holder.id} had bound it.`,
        );
    },
  };
};
