import { KEYFRAME } from '../awp/frames.ts';
import type { Channel, WorldManifest } from '../awp/schemas/manifest.ts';
import { foreignSchemaCompiler } from '../awp/validation.ts';
import { isObject } from '../base/json.ts';
import { LimitError } from '../base/limits.ts';
import { findNonFinite } from '../codecs/json.ts';
import type { Violation } from '../base/problem.ts';
import { decoderOf, hasKind, payloadFault } from '../codecs/registry.ts';
import { poseFaults } from './pose-faults.ts';
import { error, stateFor, type RuleFamily, type SeenFrame } from './rule.ts';
import { sceneCheck } from './scene-faults.ts';
import type { ChannelTerms } from './session-terms.ts';
import { UNCHECKED } from './source-faults.ts';
import { describeViolations } from './violations.ts';

const WRONG_MODALITY = error(
  'AWP-MOD-001',
  'A payload is not of its channel’s modality',
  'Send exactly the modality’s encoding, in the layout that the channel declares.',
);
const NOT_FINITE = error(
  'AWP-MOD-001',
  'A payload holds NaN or Infinity, which JSON does not have',
  'Send null for a value that is not known. Python’s json.dumps refuses these with allow_nan=False.',
);
const WRONG_SHAPE = error(
  'AWP-MOD-001',
  'A payload does not fit its channel’s schema',
  'Correct the payload, or the schema in the manifest.',
);
const HEADER_IN_PAYLOAD = error(
  'AWP-DAT-007',
  'A payload holds a field of the frame’s header',
  'Put tick, ts_sim_ns and ts_send_ns in the header only.',
);

/** Parsing every JSON payload costs more than all the rest of the fold, and a live source has to keep up. */
const FIRST_SAMPLED = 16;
const SAMPLE_EVERY = 64;
const HEADER_FIELDS = ['tick', 'ts_sim_ns', 'ts_send_ns'];

/** A channel's `schema` may be any object, so one that does not work as a JSON Schema judges nothing. */
function shapeChecks({ $defs }: WorldManifest) {
  const compile = foreignSchemaCompiler({ $defs });
  return stateFor(({ schema }: Channel): ((value: unknown) => Violation[] | LimitError) => {
    const { fields } = schema;
    if (!('type' in schema || 'properties' in schema)) {
      const names = Array.isArray(fields) ? fields.filter((name) => typeof name === 'string') : [];
      return (value) =>
        names
          .filter((name) => isObject(value) && !(name in value))
          .map((name) => ({ path: `/${name}`, message: 'is required' }));
    }
    let check: (value: unknown) => Violation[] | LimitError;
    const giveUp = (thrown: unknown) => (check = () => (thrown instanceof LimitError ? thrown : []));
    try {
      check = compile(schema);
    } catch (thrown) {
      giveUp(thrown);
    }
    return (value) => {
      try {
        return check(value);
      } catch (thrown) {
        return giveUp(thrown)();
      }
    };
  });
}

/** Each channel's payloads against its modality and its schema. */
export const payloads: RuleFamily = (source) => {
  const countOf = stateFor<ChannelTerms, { frames: number }>(() => ({ frames: 0 }));
  const checksOf = stateFor(shapeChecks);
  const sceneCheckOf = stateFor<ChannelTerms, ReturnType<typeof sceneCheck>>(sceneCheck);

  function isPassedOver(channel: ChannelTerms): boolean {
    const index = countOf(channel).frames++;
    if (source.fold.checksEveryPayload || index < FIRST_SAMPLED || index % SAMPLE_EVERY === 0) return false;
    source.fold.findings.unsampled.payloads += 1;
    return true;
  }

  function checkJson(
    { record, side, terms, channel }: SeenFrame,
    declared: Channel,
    manifest: WorldManifest,
  ) {
    const { payload, seq } = record.frame;
    const where = `frame ${seq} of ${declared.id}`;
    let value: unknown;
    try {
      value = decoderOf(declared, 'values')(payload);
    } catch (thrown) {
      const word = findNonFinite(new TextDecoder().decode(payload));
      if (thrown instanceof RangeError)
        source.report(record, 'log', UNCHECKED, `In ${where}, ${thrown.message}.`);
      else if (word) source.report(record, side, NOT_FINITE, `The payload of ${where} has ${word}.`);
      else source.report(record, side, WRONG_MODALITY, `The payload of ${where} is not UTF-8 JSON.`);
      return;
    }
    const found = checksOf(manifest)(declared)(value);
    if (found instanceof LimitError)
      source.report(
        record,
        'log',
        UNCHECKED,
        `The schema of ${declared.id} is too costly to check ${where} by.`,
      );
    else if (found.length > 0) {
      const misfit = describeViolations(found, value);
      if (misfit) source.report(record, side, WRONG_SHAPE, `In ${where}, ${misfit}.`);
    }
    const field = HEADER_FIELDS.find((name) => isObject(value) && name in value);
    if (field) source.report(record, side, HEADER_IN_PAYLOAD, `The payload of ${where} has ${field}.`);
    // AWP does not say what `frame` means on the channel of transforms.
    const tree = hasKind(declared, 'transforms') ? undefined : terms.session.facts.frameTree;
    const ofScene = channel && hasKind(declared, 'scene') ? sceneCheckOf(channel)(value) : [];
    for (const [rule, detail] of [...poseFaults(value, tree), ...ofScene])
      source.report(record, side, rule, `In ${where}, ${detail}.`);
  }

  return {
    frame(seen) {
      const { record, side, terms, channel } = seen;
      const { payload, flags, seq } = record.frame;
      // No modality defines its deltas. Commands have none, and need not be flagged.
      const isWhole = record.sha256 === undefined && (side === 'agent' || (flags & KEYFRAME) !== 0);
      if (!isWhole || !channel?.declared || !terms.world) return;
      if (hasKind(channel.declared, 'values')) {
        if (!isPassedOver(channel)) checkJson(seen, channel.declared, terms.world.manifest);
        return;
      }
      const fault = payloadFault(channel.declared, payload);
      if (fault) source.report(record, side, WRONG_MODALITY, `Frame ${seq} of ${channel.name}: ${fault}`);
    },
  };
};
