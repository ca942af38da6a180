import { TF_CHANNEL } from '../codecs/transforms.ts';
import { isUnit, NOT_UNIT, poseFaults, UNKNOWN_FRAME } from './pose-faults.ts';
import { error, type RuleFamily } from './rule.ts';

const NO_TRANSFORMS = error(
  'AWP-UNI-004',
  'A dynamic coordinate frame is not published',
  `Offer the channel ${TF_CHANNEL}, or give the frame a static transform.`,
);

/** The frame tree, and the poses in submissions. Those in payloads are checked with their payloads. */
export const poses: RuleFamily = (source) => ({
  ready({ record, ready, terms }) {
    const frames = ready.frame_tree?.frames ?? [];
    const ids = new Set(frames.map(({ id }) => id));
    const lacksTransforms = terms.world?.manifest.observation_channels.every(({ id }) => id !== TF_CHANNEL);
    for (const { id, parent, transform, dynamic } of frames) {
      if (parent !== null && !ids.has(parent))
        source.report(record, 'world', UNKNOWN_FRAME, `The parent of “${id}” is “${parent}”.`);
      if (transform && !isUnit(transform.q))
        source.report(
          record,
          'world',
          NOT_UNIT,
          `The transform of “${id}” has q ${JSON.stringify(transform.q)}.`,
        );
      if (dynamic && lacksTransforms) source.report(record, 'world', NO_TRANSFORMS, `“${id}” is dynamic.`);
    }
  },

  message({ record, message, terms, submit }) {
    if (!submit || message.type !== 'request') return;
    for (const [rule, detail] of poseFaults(submit.params, terms?.session.facts.frameTree))
      source.report(record, 'agent', rule, `In “${submit.action_id}”, ${detail}.`);
  },
});
