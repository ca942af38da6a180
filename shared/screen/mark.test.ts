import { expect, it } from 'vitest';
import { describeMark, drawMark, markOf } from './mark.ts';
import { viewportOf } from './profile.ts';
import { readScreenTree } from './tree.ts';

const tree = readScreenTree('- textbox "Name" [active] [box=0,0,100,20]');
const manifest = {
  action_schemas: [{ type: 'log_in', params_schema: { properties: { pin: { format: 'password' } } } }],
};

it.each([
  ['pointer_click', { x_px: 5, y_px: 5, button: 'right', clicks: 2 }, 'Right double click · textbox “Name”'],
  ['pointer_click', { x_px: 'left', clicks: 1e9 }, 'Triple click'],
  ['pointer_move', { x_px: 500, y_px: 5 }, 'Move the pointer'],
  ['key_input', { keys: ['Control', 'a'] }, 'Press Control+a · textbox “Name”'],
  ['key_input', { text: '[redacted:sha256:0a0a0a0a]' }, 'Type a secret · textbox “Name”'],
  ['log_in', { pin: '1234' }, 'Type a secret · textbox “Name”'],
  ['scroll', { dx_px: -3, dy_px: 120 }, 'Scroll down 120 px, left 3 px'],
])('describes %s %j', (type, params, words) => {
  expect(describeMark(markOf({ type, params }, manifest, tree))).toBe(words);
});

it('says so when a click is off the screen, and keeps its label on it', () => {
  const { label, place } = drawMark(
    { label: 'Click', at: { x: 1600, y: 50 } },
    { width: 800, height: 500 },
    1,
  );
  expect([label, place.left]).toEqual(['Click, off the screen', '100%']);
});

it.each([
  [{}, 1600],
  [{ viewport: { width: 800 } }, 800],
  [{ device_pixel_ratio: 2 }, 800],
  [{ viewport_width_px: 3200 }, 3200],
  [{ viewport: { width: 800 }, device_scale: 4 }, 400],
  [{ viewport: { width: 0 }, device_scale_factor: -1 }, 1600],
])('finds the viewport of a screenshot 1600 px wide from %j', (schema, width) => {
  expect(viewportOf({ schema }, { width: 1600, height: 800 })).toEqual({ width, height: width / 2 });
});
