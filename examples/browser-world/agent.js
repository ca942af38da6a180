// A scripted agent for the sample site, with a mistake to find: it aims at a field's right edge, and misses.
//   node examples/browser-world/agent.js URL
// It exits with 1 at its first failure. With --stay it holds the page instead, for a person to take over.
import { parseArgs } from 'node:util';
import { connect } from 'awp-studio';
import { flatten } from './tree.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { stay: { type: 'boolean' } } });
const [url] = positionals;
if (!url) throw new Error('Give the address of the world, or of a tap in front of it');
const world = await connect(url, {
  name: 'Form filler',
  task: 'Book a crossing for Ada Lovelace',
  token: process.env.AWP_TOKEN,
});

/** A frame that was captured after this call, so that it shows what the last action did. */
async function look() {
  const { seq } = await world.observe('a11y_tree');
  for await (const frame of world.frames('a11y_tree', { as: 'values' })) if (frame.seq > seq) return frame;
  throw new Error('The session has ended');
}

/** @param {string} name @param {string} text @param {number} across Where it aims, as a share of the field's width. */
async function fill(name, text, across) {
  const seen = await look();
  const { root } = /** @type {{ root: import('./tree.js').TreeNode }} */ (seen.value);
  const [x = 0, y = 0, width = 0, height = 0] =
    flatten(root).find((node) => node.role === 'textbox' && node.name === name)?.box ?? [];
  const place = { x_px: Math.round(x + across * width), y_px: Math.round(y + height / 2) };
  // Through a tap, `reason` goes out as the notification x-awp-studio.note.
  const click = await world.act('pointer_click', place, {
    basis: seen,
    reason: `The ${name} field is empty, so I click in it.`,
  });
  if (click.state !== 'completed') return click;
  const reason = `The ${name} field should have the focus now, so I type.`;
  return world.act('key_input', { text }, { basis: await look(), reason });
}

let result = await fill('Name', 'Ada Lovelace', 0.5);
if (result.state === 'completed') result = await fill('Email', 'ada@example.org', 1.2);
console.log(`${result.state}: ${result.detail ?? 'the form is filled in'}`);
await look();
process.exitCode = result.state === 'completed' ? 0 : 1;
if (!values.stay) await world.close();
