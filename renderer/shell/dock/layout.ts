// A layout as it is saved and exported. It is our own format, so that it outlives the docking library.
import * as Type from 'typebox';
import { type TSchema } from 'typebox';
import { Errors } from 'typebox/value';
import { parseJson, valueAt } from '#shared/base/json.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { messageOf, ProblemError, type Problem } from '#shared/base/problem.ts';
import type { PanelParams, PanelSource } from '../../sdk/panel.ts';

const FORMAT = 'awp-studio.layout';
const VERSION = 1;
const MAX_PANELS = 200;
export const MAX_LAYOUT_BYTES = 1024 * 1024;

export interface PanelSpec {
  kind: string;
  params?: PanelParams;
  /** Never saved or exported: a layout serves every recording of a world, and the other source is there for one. */
  source?: PanelSource;
}

/** The root's children stand side by side, theirs one above another, and so on. `share` is relative to siblings. */
export type LayoutNode = { share: number } & (
  | { children: LayoutNode[] }
  | { tabs: PanelSpec[]; active: number }
);

export interface Layout {
  root: LayoutNode;
  /** The width that the shares were taken at. */
  widthPx?: number;
}

const Sized = Type.Object({ widthPx: Type.Optional(Type.Integer({ minimum: 100, maximum: 100_000 })) });
const Derived = Type.Object(
  {
    expression: Type.String(),
    element: Type.Optional(Type.Integer({ minimum: 0 })),
    elementName: Type.Optional(Type.String()),
    unit: Type.Optional(Type.String()),
    channel: Type.String(),
  },
  { additionalProperties: false },
);
const Params = Type.Object({
  channel: Type.Optional(Type.String()),
  signals: Type.Optional(
    Type.Array(Type.Union([Type.Object({ channel: Type.String(), path: Type.String() }), Derived]), {
      maxItems: LIMITS.plottedLines,
    }),
  ),
});
const Share = Type.Number({ exclusiveMinimum: 0 });
const Split = Type.Object({ share: Share, children: Type.Array(Type.Unknown()) });
const Tabs = Type.Object({
  share: Share,
  tabs: Type.Array(Type.Object({ kind: Type.String(), params: Type.Optional(Params) })),
  active: Type.Integer({ minimum: 0 }),
});

const refusal = (cause: Pick<Problem, 'detail' | 'violations'>) =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'The layout could not be used',
    ...cause,
    advice: 'The present layout stays as it is.',
  });

function check(schema: TSchema, value: unknown, path: string): void {
  const errors = Errors(schema, value);
  if (errors.length > 0)
    throw refusal({
      violations: errors.map(({ instancePath, message }) => ({ path: path + instancePath, message })),
    });
}

/** Returns how many panels there are at and below a node. */
function checkNode(node: unknown, path: string): number {
  const children = valueAt(node, ['children']);
  check(children === undefined ? Tabs : Split, node, path);
  if (!Array.isArray(children)) return (valueAt(node, ['tabs']) as unknown[]).length;
  return children.reduce<number>(
    (count, child, index) => count + checkNode(child, `${path}/children/${index}`),
    0,
  );
}

/** A part that held only panels of other sources goes with them. */
function ownPart(node: LayoutNode): LayoutNode | undefined {
  if ('children' in node) {
    const children = node.children.flatMap((child) => ownPart(child) ?? []);
    return children.length > 0 || node.children.length === 0 ? { ...node, children } : undefined;
  }
  const tabs = node.tabs.filter(({ source }) => source === undefined);
  if (tabs.length === node.tabs.length) return node;
  const active = tabs.findIndex((tab) => tab === node.tabs[node.active]);
  return tabs.length > 0 ? { ...node, tabs, active: Math.max(0, active) } : undefined;
}

const withOwnPanels = (root: LayoutNode) => ownPart(root) ?? { share: 1, children: [] };

export const toLayoutFile = ({ root, widthPx }: Layout) => ({
  format: FORMAT,
  version: VERSION,
  widthPx,
  root: withOwnPanels(root),
});

/** Throws a `ProblemError` that names what is wrong. */
export function readLayout(file: unknown): Layout {
  const [format, version, root] = ['format', 'version', 'root'].map((key) => valueAt(file, [key]));
  if (format !== FORMAT) throw refusal({ detail: 'It is not a layout exported by AWP Studio.' });
  if (version !== VERSION)
    throw refusal({
      detail: `It has version ${JSON.stringify(version)}, and this studio reads version ${VERSION}.`,
    });
  if (checkNode(root, '/root') > MAX_PANELS)
    throw refusal({ detail: `It has more than ${MAX_PANELS} panels.` });
  check(Sized, file, '');
  const layout = file as Layout;
  return { ...layout, root: withOwnPanels(layout.root) };
}

export function parseLayout(text: string): Layout {
  if (new Blob([text]).size > MAX_LAYOUT_BYTES) throw refusal({ detail: 'It is larger than 1 MiB.' });
  let file: unknown;
  try {
    file = parseJson(text);
  } catch (error) {
    throw refusal({ detail: `It is not JSON: ${messageOf(error)}` });
  }
  return readLayout(file);
}

export const specsOf = (kinds: string[]): PanelSpec[] => kinds.map((kind) => ({ kind }));

/** For drawing up a layout. Each gives nothing in place of an empty node. */
export const tabs = (share: number, specs: PanelSpec[], active = 0): LayoutNode[] =>
  specs.length > 0 ? [{ share, tabs: specs, active: Math.max(0, active) }] : [];
export const split = (share: number, children: LayoutNode[]): LayoutNode[] =>
  children.length > 0 ? [{ share, children }] : [];
