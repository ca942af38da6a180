import { expect, it } from 'vitest';
import { LIMITS } from '../base/limits.ts';
import { focusedNode, nodeAt, readScreenTree, shownRows } from './tree.ts';

const box = { x: 8, y: 40, width: 60, height: 24 };

it.each([
  ['nested', { root: { role: 'form', children: [{ role: 'button', name: 'Send', box, focused: true }] } }],
  [
    'bare',
    {
      role: 'form',
      children: [{ role: 'button', name: 'Send', bounds: [8, 40, 60, 24], states: ['focused'] }],
    },
  ],
  [
    'DOM',
    {
      tag: 'FORM',
      children: [
        {
          tag: 'BUTTON',
          text: 'Send',
          attributes: { name: 'go' },
          focused: true,
          rect: { left: 8, top: 40, right: 68, bottom: 64 },
        },
      ],
    },
  ],
  [
    'flat',
    {
      nodes: [
        {
          id: 2,
          parent: 1,
          role: 'button',
          name: 'Send',
          x_px: 8,
          y_px: 40,
          width_px: 60,
          height_px: 24,
          focused: true,
        },
        { id: 1, role: 'form' },
      ],
    },
  ],
  [
    'DevTools',
    {
      nodes: [
        { nodeId: '1', role: { value: 'form' }, childIds: ['2'] },
        { nodeId: '2', ignored: true, role: { value: 'none' }, childIds: ['3'] },
        {
          nodeId: '3',
          role: { value: 'button' },
          name: { value: 'Send' },
          box,
          properties: [{ name: 'focused', value: { value: true } }],
        },
      ],
    },
  ],
  ['ARIA snapshot', { snapshot: '- form:\n  - button "Send" [active] [ref=e3] [box=8,40,60,24]' }],
])('reads a %s tree', (_, payload) => {
  const tree = readScreenTree(payload);
  const button = { role: 'button', name: 'Send', parent: 0, depth: 1, box };
  expect(tree.nodes).toMatchObject([{ role: 'form', parent: -1 }, button]);
  expect(focusedNode(tree)).toMatchObject(button);
  expect(nodeAt(tree, { x: 8, y: 63 })).toMatchObject(button);
  expect(nodeAt(tree, { x: 68, y: 63 })).toBeUndefined();
});

it('knows a password field by its attributes', () => {
  const { nodes } = readScreenTree({ nodeName: 'INPUT', attributes: ['id', 'pin', 'type', 'password'] });
  expect(nodes[0].states).toEqual(['protected']);
});

it.each([
  null,
  7,
  'text',
  {},
  [1],
  { root: 5 },
  {
    nodes: [
      { id: 1, parent: 2 },
      { id: 2, parent: 1 },
    ],
  },
])('finds no node in %j', (payload) => expect(readScreenTree(payload).nodes).toEqual([]));

it('cuts a chain that is too long, and gives each node an id of its own', () => {
  const chain = Array.from({ length: LIMITS.screenNodes + 1 }, (_, id) => ({ id, parent: id - 1 }));
  expect(readScreenTree(chain)).toMatchObject({ isCut: true, nodes: { length: LIMITS.screenNodes } });
  const { nodes } = readScreenTree([{ id: 'a' }, { id: 'a' }]);
  expect(nodes[0].id).not.toBe(nodes[1].id);
});

it('shows a match with its ancestors, even where they are folded', () => {
  const tree = readScreenTree('- main [ref=m]:\n  - link "Help"\n  - textbox "Name": Ada\n- banner');
  const roles = (search) => shownRows(tree, search, new Set(['m'])).map(({ node }) => node.role);
  expect(roles('')).toEqual(['main', 'banner']);
  expect(roles('ada TEXT')).toEqual(['main', 'textbox']);
});
