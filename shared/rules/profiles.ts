import { valueAt } from '../base/json.ts';
import { isMedia } from './profile-faults.ts';
import { bodyOf, error, type RuleFamily } from './rule.ts';

const NO_BASIS_ADMITTED = error(
  'AWP-ROB-005',
  'A robot admitted an action that has no basis',
  'Refuse it with AWP_STALE_INTENT.',
);
const SHARED_FLOW = error(
  'AWP-ROB-006',
  'A robot’s latest-wins channel has no binding with flow control of its own',
  'Offer webrtc, webtransport or shm for it.',
);
const NO_CHANNEL_TELEMETRY = error(
  'AWP-AV-002',
  'Telemetry leaves out a media channel',
  'Give an entry in channels for each media channel that sent frames in the window.',
);

const INDEPENDENT_BINDINGS = ['webrtc', 'webtransport', 'shm'];
/** A few frames on a stream may overtake the telemetry of the window before theirs. */
const STRAY_FRAMES = 3;

/** What a session shows of the profiles that its world is held to. The rest is in the manifest. */
export const profiles: RuleFamily = (source) => {
  /** For each session, the frames of each media channel since its last telemetry. */
  const sent = new WeakMap<object, Map<number, number>>();
  return {
    ready({ record, ready, terms }) {
      if (source.fold.profiles.includes('realtime-av')) sent.set(terms, new Map());
      if (!source.fold.profiles.includes('robotics') || terms.mode !== 'streaming') return;
      const offered = ready.stream_endpoints.filter(({ binding }) => INDEPENDENT_BINDINGS.includes(binding));
      for (const [id, { name, declared }] of terms.channels)
        if (
          declared?.loss_class === 'latest-wins' &&
          !offered.some((it) => it.channels?.includes(id) ?? true)
        )
          source.report(record, 'world', SHARED_FLOW, `It is ${name}.`);
    },

    frame({ record: { frame }, terms, channel }) {
      if (source.fold.profiles.length === 0 || !channel?.declared || !isMedia(channel.declared)) return;
      const counts = sent.get(terms);
      counts?.set(frame.channel_id, (counts.get(frame.channel_id) ?? 0) + 1);
    },

    message({ record, message, method, terms, submit, isAdmission }) {
      if (source.fold.profiles.length === 0 || terms?.mode !== 'streaming') return;
      const isBaseless = isAdmission && submit && submit.basis_ts_mono_ns === undefined;
      if (isBaseless && source.fold.profiles.includes('robotics'))
        source.report(record, 'world', NO_BASIS_ADMITTED, `It is “${submit.action_id}”.`);
      const counts = method === 'session.telemetry' ? sent.get(terms) : undefined;
      for (const [id, count] of counts ?? [])
        if (count > STRAY_FRAMES && valueAt(bodyOf(message), ['channels', id]) === undefined)
          source.report(record, 'world', NO_CHANNEL_TELEMETRY, `It is channel_id ${id}.`);
      counts?.clear();
    },
  };
};
