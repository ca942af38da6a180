import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Link } from '#main/awp/link/link.ts';
import { startSim } from './processes.ts';

/** Retries an assertion, with patience enough for a busy machine. */
export const eventually = (assertion) => vi.waitFor(assertion, { timeout: 15_000, interval: 10 });

/** The problem that a call fails with. */
export const problemOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It succeeded')),
    (error) => error.problem ?? Promise.reject(error),
  );

/** A link with everything that it has reported. Its lease is kept up, and it is closed after the test. */
export function watchedLink(url, { token, ...address } = {}) {
  const entries = [];
  const statuses = [];
  const link = new Link({
    address: { url, ...address },
    token,
    record: (entry) => entries.push(entry),
    onStatus: (status) => statuses.push(status),
  });
  const renewals = setInterval(() => link.renewLease(), 100);
  onTestFinished(() => {
    clearInterval(renewals);
    return link.close();
  });

  const ofKind = (kind) => entries.filter((entry) => entry.kind === kind);
  return {
    link,
    entries,
    statuses,
    freeze: () => clearInterval(renewals),
    frames: () => ofKind('frame'),
    connections: (carries) => ofKind('connection').filter((entry) => entry.carries === carries),
    events: (name) => ofKind('studio').filter(({ event }) => event === name),
    /** What the link sent, parsed; only calls of one method if it is given. */
    sent: (method) =>
      ofKind('message')
        .filter(({ author }) => author === 'agent')
        .map(({ text, connection }) => ({ ...JSON.parse(text), connection }))
        .filter((message) => !method || message.method === method),
  };
}

export async function openLink(url, choices, address) {
  const watched = watchedLink(url, address);
  await watched.link.connect();
  await watched.link.open({ mode: 'streaming', embodiments: ['arm_01'], subscribe: [], ...choices });
  return watched;
}

/** awp-sim for the length of one test. */
export async function simForTest(...args) {
  const sim = await startSim(...args);
  onTestFinished(() => sim.stop());
  return sim;
}

/** The lines of every audit log that awp-sim has written, parsed. */
export const auditLines = ({ auditDir }) =>
  readdirSync(auditDir)
    .flatMap((file) => readFileSync(join(auditDir, file), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));

/** A move of awp-sim's arm, whose home is at (0, 0, 0.4). */
export const moveTo = (p_m, params = {}) => ({
  type: 'move_to_pose',
  params: { pose: { frame: 'base', p_m, q: [0, 0, 0, 1] }, ...params },
});
