// Pond, a small Agent2Game client. Run it with: node examples/a2g-game/game.js URL [--ask-ms MS]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Client } from './client.js';
import { MANIFEST, Pond } from './pond.js';

const STEP_MS = 50;
const TELEMETRY_MS = 250;
const USAGE = 'Usage: node game.js URL [--ask-ms MS], where URL is that of a decision service.';

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { 'ask-ms': { type: 'string', default: String(MANIFEST.entity_types.duck.refresh_ms) } },
    });
    const askMs = Number(values['ask-ms']);
    if (askMs >= STEP_MS) return { url: new URL(positionals[0] ?? ''), askMs };
  } catch {
    // The usage says what was expected.
  }
  console.error(USAGE);
  process.exit(2);
}

/**
 * @param {number} periodMs
 * @param {() => Promise<void> | void} work
 */
async function every(periodMs, work) {
  for (;;) await Promise.all([work(), sleep(periodMs)]);
}

const { url, askMs } = readArguments();
const pond = new Pond();
const client = new Client(url, pond);
console.error(`Pond is running, and asks ${url.origin} for decisions. Ctrl+C stops it.`);
await Promise.all([
  every(STEP_MS, () => {
    pond.step(STEP_MS / 1000, (animal) => client.decisionFor(animal));
    client.reportEnded();
  }),
  every(TELEMETRY_MS, () => client.sendTelemetry()),
  every(askMs, () => client.ask()),
]);
