// A made-up teleoperation, in which every value says when it was sent.
import { JpegEncoder } from '#shared/codecs/jpeg-encoder.ts';
import { recordedSession } from './recorded-session.ts';
import { smallManifest } from './small-world.ts';
import { numberedPicture } from './video.ts';

const STEP_MS = 20;
const CHANNEL_IDS = { joints: 1, 'wrist.camera': 2, servo: 9 };

export const numberedRgb = (number, width, height) =>
  Uint8Array.from([...numberedPicture(number % 256, width, height)].flatMap((grey) => [grey, grey, grey]));

export const numberedJpeg = (number, width = 64, height = 48) =>
  new JpegEncoder(width, height).encode(numberedRgb(number, width, height));

function manifestWith(joints, camera) {
  const manifest = smallManifest();
  const named = (key) => ({ type: 'object', properties: { [key]: { type: 'array', names: joints } } });
  const reliable = { loss_class: 'reliable', rate_hz: 50 };
  manifest.observation_channels = [
    { id: 'joints', modality: 'proprio/json', ...reliable, schema: named('q_rad') },
    ...(camera ? [{ id: 'wrist.camera', ...reliable, rate_hz: 25, schema: {}, ...camera }] : []),
  ];
  manifest.command_channels = [
    { id: 'servo', modality: 'servo/json', ...reliable, schema: named('dq_radps') },
  ];
  return { ...manifest, capabilities: { command_channels: true } };
}

/**
 * At step n the joints are at n, n + 1 and so on, and were measured 5 ms before. Every other step has a picture, which
 * `pictureOf` makes from its count.
 */
export function demonstration({
  joints = ['shoulder', 'elbow'],
  camera = undefined,
  pictureOf = numberedJpeg,
  task = 'Stack the cups',
  ...where
} = {}) {
  const session = recordedSession(where);
  const manifest = manifestWith(joints, camera);
  const channels = [...manifest.observation_channels, ...manifest.command_channels].map(
    ({ id, rate_hz }) => ({
      ...{ channel: id, rate_hz, channel_id: CHANNEL_IDS[id] },
    }),
  );
  session.open({ manifest, granted: { channels, action_types: ['wave'], envelopes: [] } });
  const origin_ns = session.timeNs + 1;
  session.call(
    'ping',
    { origin_ns },
    { result: { origin_ns, receive_ns: origin_ns, transmit_ns: origin_ns } },
  );
  if (task)
    session.call('task.update', { task: { content: [{ type: 'text', text: task }] } }, { result: {} });
  let [step, pictures, episodes, status_seq] = [0, 0, 0, 1];
  const stamps = { ts_mono_ns: session.timeNs, received_ts_mono_ns: session.timeNs };
  const result = { action_id: 'drive', state: 'accepted', status_seq, ...stamps };
  session.call('action.submit', { action_id: 'drive', type: 'wave', params: {} }, { result });
  const studio = (event) => session.add({ kind: 'studio', author: 'studio', ...event });
  const mark = (what) =>
    studio({ event: 'episode', episode: what === 'start' ? ++episodes : episodes, mark: what });
  studio({ event: 'armed', embodiment: 'arm_01', type: 'wave' });

  /** `speed` gives the first joint's setpoint at each of the steps. */
  function drive(steps, { speed = () => step + 0.5, isSeen = true, isSent = true, ageMs = 5 } = {}) {
    for (let at = 0; at < steps; at++) {
      session.timeNs = ++step * STEP_MS * 1e6;
      const ts_mono_ns = session.timeNs - ageMs * 1e6;
      if (isSeen) session.frame({ q_rad: joints.map((_, joint) => step + joint), ts_ns: 1 }, { ts_mono_ns });
      if (camera && step % 2 === 1) session.frame(pictureOf(pictures++), { channel_id: 2, ts_mono_ns });
      const payload = Buffer.from(
        JSON.stringify({ dq_radps: joints.map((_, joint) => (joint ? 0 : speed(at))) }),
      );
      const frame = { channel_id: 9, seq: step, ts_mono_ns: session.timeNs, flags: 1, payload };
      if (isSent) session.add({ kind: 'frame', author: 'agent', binding: 'stream', frame });
    }
    session.wait(1);
  }
  drive(1);
  return {
    session,
    drive,
    mark,
    disarm: (cause = 'operator') => studio({ event: 'disarmed', cause }),
    reportClamps: (clamped_count) =>
      session.notify('action.status', {
        ...{ action_id: 'drive', state: 'executing', status_seq: ++status_seq, ts_mono_ns: session.timeNs },
        stream: { frames_applied: step, last_seq: step, clamped_count },
      }),
    /** Returns the step that was the newest at its start. */
    episode(ending, during = () => drive(50)) {
      const first = step;
      mark('start');
      during();
      mark(ending);
      drive(2);
      return first;
    },
    async save() {
      await session.close();
      return session.place.file;
    },
  };
}
