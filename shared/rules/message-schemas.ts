import { KEYFRAME, RESYNC } from '../awp/frames.ts';
import { exceedsIntegerRange } from '../awp/integer-range.ts';
import {
  isHeartbeatMethod,
  isNotificationMethod,
  isRequestMethod,
  isSentBy,
  NOTIFICATIONS,
  REQUESTS,
  type NotificationMethod,
  type RequestMethod,
} from '../awp/methods.ts';
import { SCHEMAS, type SchemaName } from '../awp/schemas/registry.ts';
import { conforms, isUnjudged, isVendorName, undeclaredKey, violations } from '../awp/validation.ts';
import { valueAt } from '../base/json.ts';
import type { RecordPlace } from '../model/finding.ts';
import { manifestFaults } from './manifest-faults.ts';
import { PROFILE_FAULTS } from './profile-faults.ts';
import { bodyOf, error, warning, type RuleFamily, type SeenMessage } from './rule.ts';
import { UNCHECKED } from './source-faults.ts';
import { describeViolations } from './violations.ts';

const NOT_RPC = error(
  'AWP-CTL-001',
  'A message is not JSON-RPC 2.0',
  'Send one JSON-RPC 2.0 object in each text message.',
);
const BATCH = error('AWP-CTL-006', 'A batch was sent', 'Send each call as a message of its own.');
const TEXT_ON_STREAM = error(
  'AWP-TRN-013',
  'Text was sent on a stream connection',
  'Send only binary frames there, one in each message.',
);
const INTEGER_RANGE = error(
  'AWP-CTL-009',
  'An integer is above 2^53 − 1',
  'Count time from the start of the session or the agent, not from the epoch.',
);
const UNKNOWN_METHOD = warning(
  'AWP-CTL-002',
  'A method is not one that this side sends',
  'Check its spelling, its direction, and whether it takes an id.',
);
const UNDECLARED_KEY = warning(
  'AWP-VER-004',
  'A message has a field that its schema does not declare',
  'Name a field of your own x-<vendor>.<name>.',
);
const MALFORMED_FRAME = error(
  'AWP-DAT-010',
  'A frame is malformed',
  'Receivers drop it. Check the encoder against the frame test vectors.',
);
const MANIFEST = error(
  'AWP-MAN-001',
  'The manifest is invalid',
  'Correct it: a conformant agent opens no session on this world.',
);
const ERROR_OBJECT = error(
  'AWP-ERR-001',
  'An error object does not fit its schema',
  'Give its code, its registered name as message, and data.retryable.',
);

const SIDES = ['agent', 'world'] as const;

/** The requirement that gives a method's messages their shape. Every message falls under AWP-VER-004. */
const SHAPED_BY: Partial<Record<RequestMethod | NotificationMethod, string>> = {
  ping: 'AWP-CLK-007',
  'session.state': 'AWP-SES-007',
  'session.telemetry': 'AWP-TIM-006',
  'obs.frame': 'AWP-DAT-004',
  'cmd.frame': 'AWP-DAT-004',
  'obs.report': 'AWP-OBS-007',
  'world.event': 'AWP-EVT-001',
  'world.tick': 'AWP-TIM-011',
};

/** Every message against the protocol's schemas, and every manifest. */
export const messageSchemas: RuleFamily = (source) => {
  function checkManifest(place: RecordPlace, manifest: unknown) {
    const verdict = source.judgeManifest(manifest);
    if ('manifest' in verdict) {
      const ofProfiles = source.fold.profiles.flatMap((name) => [...PROFILE_FAULTS[name](verdict.manifest)]);
      for (const [rule, detail] of [...manifestFaults(verdict.manifest), ...ofProfiles])
        source.report(place, 'world', rule, detail);
      return;
    }
    const detail = describeViolations(verdict.violations, manifest);
    if (!detail) return;
    if (isUnjudged(verdict.violations))
      source.report(place, 'log', UNCHECKED, 'The manifest is too costly to check.');
    else source.report(place, 'world', MANIFEST, `${detail}.`);
  }

  function checkBody(
    { record, side, message }: SeenMessage,
    method: RequestMethod | NotificationMethod,
    schema: SchemaName,
  ) {
    const body = bodyOf(message);
    const name = `${method} ${message.type}`;
    const found = violations(schema, body);
    const isFrame = schema === 'frame-inline';
    // A frame that was recorded as a message is one that could not be read as a frame.
    if (isFrame) source.missFrame(record);
    else if (found.length > 0 && side === 'world' && !isHeartbeatMethod(method)) source.missMessage(record);

    const detail = describeViolations(found, body);
    if (isUnjudged(found)) {
      source.report(record, 'log', UNCHECKED, `The ${name} is too costly to check.`);
    } else if (detail) {
      const advice = `Make it valid against ${schema}.schema.json.`;
      source.report(
        record,
        side,
        error(SHAPED_BY[method] ?? 'AWP-VER-004', `The ${name} does not fit its schema`, advice),
        `${detail}.`,
      );
    } else if (isFrame && conforms('frame-inline', body) && (body.flags & (RESYNC | KEYFRAME)) === RESYNC) {
      source.report(record, side, MALFORMED_FRAME, 'It has resync set without keyframe.');
    } else {
      const key = undeclaredKey(SCHEMAS[schema], body);
      if (key) source.report(record, side, UNDECLARED_KEY, `The ${name} has ${key}.`);
    }
  }

  return {
    message(seen) {
      const { record, side, message, value, method } = seen;
      if (source.streams.has(record.connection)) {
        source.report(record, side, TEXT_ON_STREAM, `Connection ${record.connection} is a stream.`);
      } else if (message.type === 'invalid') {
        source.missRecords(record);
        // Where its secrets could not be found, all of it was redacted.
        if (seen.isTooDeep || record.redacted?.includes(''))
          source.report(
            record,
            'log',
            UNCHECKED,
            `A message of the ${side}’s is too large or too deep to read.`,
          );
        else source.report(record, side, Array.isArray(value) ? BATCH : NOT_RPC, `It is ${message.reason}.`);
      } else if (exceedsIntegerRange(record.text, value)) {
        source.missMessage(record);
        source.report(record, side, INTEGER_RANGE, `It is in the ${method ?? 'unpaired'} ${message.type}.`);
      } else if (message.type === 'error') {
        const object = valueAt(value, ['error']);
        const detail = describeViolations(violations('error', object), object);
        // JSON-RPC leaves the wording of its own errors free.
        if (detail && message.error.code > 0) source.report(record, side, ERROR_OBJECT, `${detail}.`);
      } else if (message.type === 'result') {
        if (method === 'initialize' || method === 'world.manifest') checkManifest(record, message.result);
        else if (method && isRequestMethod(method)) checkBody(seen, method, REQUESTS[method].result);
      } else if (!isSentBy(side, message.type, message.method)) {
        if (!isVendorName(message.method))
          source.report(record, side, UNKNOWN_METHOD, `It is the ${message.type} “${message.method}”.`);
      } else if (message.type === 'request' && isRequestMethod(message.method)) {
        checkBody(seen, message.method, REQUESTS[message.method].params);
      } else if (isNotificationMethod(message.method)) {
        checkBody(seen, message.method, NOTIFICATIONS[message.method]);
      }
    },

    studioEvent(record) {
      if (record.event === 'log_header' && record.manifest !== undefined)
        checkManifest(record, record.manifest);
      // A binary frame that cannot be decoded leaves only a notice. The tap's names the sender.
      const stream = source.streams.get(record.connection);
      if (!stream || record.event !== 'notice') return;
      const { code = '', title, detail = 'it cannot be decoded' } = record.problem;
      if (!/^AWP_(MALFORMED|INTEGER_RANGE)/.test(code)) return;
      source.missFrame(record);
      const side = stream.isTapped ? SIDES.find((name) => title.startsWith(`The ${name} sent`)) : 'world';
      if (side) source.report(record, side, MALFORMED_FRAME, `In this binary frame, ${detail}.`);
    },
  };
};
