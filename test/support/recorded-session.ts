import { createCipheriv } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Library } from '#main/library/library.ts';
import { BatchBuilder } from '#main/recording/batch.ts';
import { hostFor } from '#main/studio/data/data-host.ts';
import { createJobService } from '#main/studio/data/job-service.ts';
import { createDataService } from '#main/studio/data/data-service.ts';
import { scratchFolder } from './processes.ts';
import { smallManifest, smallReady } from './small-world.ts';

const HELLO = {
  protocol_versions: ['0.1'],
  agent: { name: 'tester', version: '1', vendor: 'test' },
  consumes_modalities: ['proprio/json'],
};

export const MS = 1e6;
export const EPOCH_NS = 1790000000123456789n;

/** A data worker's service and its jobs, all in this thread. What it announces about files is collected in `news`. */
export function dataService(options = undefined) {
  const [news, revised] = [new Map(), []];
  const jobs = {
    run({ name, input, subjects, signal = undefined }) {
      const job = createJobService(() => undefined);
      signal?.addEventListener('abort', job.cancel);
      return job.run(name, input, subjects, []);
    },
  };
  const { host } = hostFor(jobs, {
    onFile: (id, file) => news.set(id, file),
    onRevised: (id) => revised.push(id),
  });
  const service = createDataService(host, options);
  let opened;
  async function runJob(name, [id], input) {
    const { port1, port2 } = new MessageChannel();
    service.lend(id, [port1]);
    return jobs.run({ name, input, subjects: [port2] });
  }
  return {
    ...service,
    news,
    revised,
    runJob,
    openLibrary: (...args) => service.openLibrary(...(opened = args)),
    keepRange: (id, name, range, markers) =>
      runJob('keepRange', [id], { home: opened[0], clip: { ...range, name }, markers }),
    /** The library as the disk has it now, whatever the service remembers. */
    onDisk: () => new Library(...opened).view,
  };
}

/** Writes a conversation into a real store and fold, with a clock that the test moves. */
export function recordedSession({
  service = dataService(),
  sourceId = 'source',
  place = { file: join(scratchFolder(), 'run.mcap') },
  isDemo = undefined,
} = {}) {
  service.create(sourceId, place, EPOCH_NS, { isDemo });
  let isOpen = true;
  let requestId = 0;
  const seqs = {};

  const session = {
    service,
    place,
    timeNs: 0,
    connection: 1,
    /** Each record takes a nanosecond. Returns its time. */
    add(entry) {
      const batch = new BatchBuilder();
      batch.add(++session.timeNs, { connection: session.connection, ...entry });
      service.append(sourceId, batch.take());
      return session.timeNs;
    },
    wait: (ms) => (session.timeNs += ms * MS),
    say: (author, message) =>
      session.add({ kind: 'message', author, text: JSON.stringify({ jsonrpc: '2.0', ...message }) }),
    notify: (method, params) => session.say('world', { method, params }),
    /** `reply` is `{ result }` or `{ error }`; without one the request stays unanswered. */
    call(method, params, reply = undefined, latencyMs = 0) {
      const id = ++requestId;
      const sentNs = session.say('agent', { id, method, params });
      session.wait(latencyMs);
      if (reply) session.say('world', { id, ...reply });
      return sentNs;
    },
    open({ mode = 'streaming', manifest = smallManifest(), ...ready } = {}) {
      session.call('initialize', HELLO, { result: manifest });
      session.call('session.open', { mode, embodiment: 'arm_01' }, { result: smallReady(ready) });
      return session;
    },
    frame(payload, { channel_id = 1, ...header } = {}) {
      const seq = (seqs[channel_id] = header.seq ?? (seqs[channel_id] ?? 0) + 1);
      const bytes = payload instanceof Uint8Array ? payload : Buffer.from(JSON.stringify(payload));
      const frame = { channel_id, ts_mono_ns: session.timeNs, flags: 1, ...header, seq, payload: bytes };
      return session.add({ kind: 'frame', author: 'world', binding: 'stream', frame });
    },
    hangUp: () =>
      session.add({
        kind: 'connection',
        author: 'studio',
        carries: 'control',
        event: 'closed',
        url: 'ws://127.0.0.1',
        code: 1006,
      }),
    /** Asks until the answer is complete. */
    query(name, args = {}, atNs = undefined) {
      for (;;) {
        const answer = service.query(sourceId, name, args, atNs ?? session.timeNs);
        if (answer?.isComplete !== false) return answer;
      }
    },
    close() {
      isOpen = false;
      return service.close(sourceId);
    },
  };
  onTestFinished(async () => void (isOpen && (await session.close())));
  return session;
}

/** A payload that takes its full size on disk. Each of its two ends is `mark`. */
export function incompressible(length, mark = 0) {
  const bytes = createCipheriv('aes-128-ctr', Buffer.alloc(16, mark), Buffer.alloc(16)).update(
    Buffer.alloc(length),
  );
  return bytes.fill(mark, 0, 1).fill(mark, Math.max(0, length - 1));
}
