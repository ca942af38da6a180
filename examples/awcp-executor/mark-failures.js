// The simplest reviewer: it ignores the question, and marks each action that failed and each breach of the protocol.
import { readFileSync, writeFileSync } from 'node:fs';

/** @typedef {{ type: string, state: string, reason?: string, detail?: string, steps: { time_s: number }[] }} Action */
/** @typedef {{ time_s: number, rule: string, title: string }} Finding */

/** @type {unknown} */
const summary = JSON.parse(readFileSync('recording/summary.json', 'utf8'));
const { actions, findings } = /** @type {{ actions: Action[], findings: Finding[] }} */ (summary);
console.error(`Reading ${actions.length} actions and ${findings.length} findings.`);

const failed = actions.filter(({ state }) => state === 'failed' || state === 'rejected');
const annotations = [
  ...failed.map(({ type, state, reason, detail, steps }) => ({
    time_s: steps.at(-1)?.time_s,
    note: [`${type} ${state}`, reason, detail].filter(Boolean).join(': ').slice(0, 2000),
  })),
  ...findings.map(({ time_s, rule, title }) => ({ time_s, note: `${title} (${rule})` })),
].slice(0, 200);
writeFileSync('review/annotations.json', JSON.stringify({ version: 1, annotations }));
console.log(
  `Actions that failed: ${failed.length} of ${actions.length}. Breaches of the protocol: ${findings.length}.`,
);
