// Reads a page's accessibility tree, with a box in viewport pixels for each node.

/**
 * @typedef {{ id: string, role: string, name?: string, value?: string, states?: string[], box?: number[], children?: TreeNode[] }} TreeNode
 */

const STATES = ['focused', 'checked', 'selected', 'expanded', 'disabled', 'invalid', 'editable'];
/** These say nothing that their parents and children do not. */
const UNSAID = [
  'InlineTextBox',
  'ListMarker',
  'LineBreak',
  'generic',
  'none',
  'LabelText',
  'strong',
  'emphasis',
];

/**
 * @param {import('@playwright/test').CDPSession} cdp
 * @param {number} viewportWidth
 * @returns {Promise<TreeNode | undefined>}
 */
export async function readTree(cdp, viewportWidth) {
  const [{ nodes }, { documents, strings }] = await Promise.all([
    cdp.send('Accessibility.getFullAXTree'),
    cdp.send('DOMSnapshot.captureSnapshot', { computedStyles: [] }),
  ]);
  const [document] = documents;
  if (!document || !nodes[0]) return undefined;
  const { layout, scrollOffsetX = 0, scrollOffsetY = 0 } = document;
  const { backendNodeId: ids = [], attributes = [] } = document.nodes;
  // The first box is the viewport's. The others are in device pixels, from the top of the document.
  const scale = (layout.bounds[0]?.[2] ?? viewportWidth) / viewportWidth;
  const boxes = new Map(
    layout.nodeIndex.map((index, at) => {
      const [x = 0, y = 0, width = 0, height = 0] = layout.bounds[at] ?? [];
      const box = at === 0 ? [x, y, width, height] : [x - scrollOffsetX, y - scrollOffsetY, width, height];
      return [ids[index], box.map((px) => Math.round(px / scale))];
    }),
  );
  /** @param {number[]} pairs */
  const isPassword = (pairs = []) =>
    pairs.some(
      (name, at) => strings[name] === 'type' && strings[pairs[at + 1] ?? -1]?.toLowerCase() === 'password',
    );
  const passwords = new Set(ids.filter((_, index) => isPassword(attributes[index])));
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));

  /** @type {(id: string, parentName?: string) => TreeNode[]} */
  const describe = (id, parentName) => {
    const node = byId.get(id);
    if (!node) return [];
    const [role, name] = [String(node.role?.value), String(node.name?.value ?? '').trim()];
    /** @type {string[]} */
    const states = (node.properties ?? [])
      .filter((each) => STATES.includes(each.name) && String(each.value.value) !== 'false')
      .map((each) => each.name);
    if (passwords.has(node.backendDOMNodeId ?? -1)) states.push('protected');
    const isSkipped = node.ignored || (UNSAID.includes(role) && !states.includes('focused'));
    const children = (role === 'textbox' || role === 'ListMarker' ? [] : (node.childIds ?? [])).flatMap(
      (child) => describe(child, isSkipped ? parentName : name),
    );
    if (isSkipped || (role === 'StaticText' && [parentName, ''].includes(name))) return children;
    const value = states.includes('protected') || !node.value ? undefined : String(node.value.value);
    const box = boxes.get(node.backendDOMNodeId);
    return [{ id, role: role === 'StaticText' ? 'text' : role, name, value, states, box, children }];
  };
  return describe(nodes[0].nodeId)[0];
}

/** @type {(node: TreeNode | undefined) => TreeNode[]} */
export const flatten = (node) => (node ? [node, ...(node.children ?? []).flatMap(flatten)] : []);
