import { Matrix4 } from 'three/src/math/Matrix4.js';
import type { Transform } from '../awp/schemas/common.ts';
import type { FrameTree } from '../awp/schemas/session.ts';
import type { FrameInParent } from '../codecs/kinds/transforms.ts';
import { toMatrix } from '../awp/transform-matrix.ts';

/** How the explanation ends for a moving frame that has not been heard of. */
export const NO_TRANSFORM = 'has no transform at this time.';

/** Explaining a frame walks to its root, so a tree with thousands of faults has only its first few explained. */
const MAX_EXPLAINED = 32;
const MAX_NAMED_IN_LOOP = 8;

export interface Edge {
  parent: string | null;
  transform?: Transform;
}

/** A frame tree at one instant, with each frame that can be reached placed on the stage that the fixed frame stands on. */
export class PlacedFrames {
  readonly edges: ReadonlyMap<string, Edge>;
  /** The declared roots, then the parents that are named and not defined. Any of them can be the fixed frame. */
  readonly roots: string[];
  readonly fixed: string;
  readonly stageFromFixed: Matrix4;
  readonly stageFrom = new Map<string, Matrix4>();

  constructor(edges: ReadonlyMap<string, Edge>, preferredRoot?: string, stageFromFixed = new Matrix4()) {
    const children = new Map<string | null, string[]>([[null, []]]);
    for (const [frame, { parent }] of edges) {
      const siblings = children.get(parent) ?? [];
      children.set(parent, siblings);
      siblings.push(frame);
    }
    const undefinedParents = [...children.keys()].flatMap((id) => (id === null || edges.has(id) ? [] : id));
    this.edges = edges;
    this.stageFromFixed = stageFromFixed;
    this.roots = [...(children.get(null) ?? []), ...undefinedParents];
    const isKnown = preferredRoot !== undefined && (edges.has(preferredRoot) || children.has(preferredRoot));
    this.fixed = (isKnown ? preferredRoot : this.roots[0]) ?? 'world';

    // A Map's iterator also visits what is added meanwhile, which makes this a breadth-first walk.
    this.stageFrom.set(this.fixed, stageFromFixed);
    for (const [parent, stageFromParent] of this.stageFrom) {
      for (const child of children.get(parent) ?? []) {
        const transform = edges.get(child)?.transform;
        if (transform && !this.stageFrom.has(child))
          this.stageFrom.set(child, toMatrix(transform).premultiply(stageFromParent));
      }
    }
  }

  /** What keeps frames of the tree from being placed, each cause once. */
  get faults(): string[] {
    const suspects = [...this.edges].filter(([id, { parent }]) =>
      id === this.fixed ? parent !== null : !this.stageFrom.has(id),
    );
    return [...new Set(suspects.slice(0, MAX_EXPLAINED).map(([id]) => this.explain(id)))];
  }

  /** Why a frame has no place. */
  explain(frame: string): string {
    const path = new Set<string>();
    let [id, child]: [string, string?] = [frame];
    while (!path.has(id)) {
      path.add(id);
      const edge = this.edges.get(id);
      if (!edge && child === undefined) return `The frame “${id}” is not in the frame tree at this time.`;
      if (!edge) return `The parent “${id}” of “${child}” is not in the frame tree at this time.`;
      if (edge.parent === null) return `The frame “${id}” is not connected to “${this.fixed}”.`;
      if (!edge.transform) return `The frame “${id}” ${NO_TRANSFORM}`;
      [id, child] = [edge.parent, id];
    }
    return describeLoop([...path].slice([...path].indexOf(id)));
  }
}

/** It starts at the same frame wherever the loop was entered. */
function describeLoop(loop: string[]): string {
  const first = loop.reduce((least, id) => (id < least ? id : least));
  const ordered = [...loop.slice(loop.indexOf(first)), ...loop.slice(0, loop.indexOf(first))];
  const named = ordered.length > MAX_NAMED_IN_LOOP ? [...ordered.slice(0, MAX_NAMED_IN_LOOP), '…'] : ordered;
  return `The frame tree has a loop: ${[...named, first].join(' → ')}.`;
}

/** The declared tree, with the moving frames laid over it. */
export const edgesOf = (declared: FrameTree | undefined, transforms: FrameInParent[]) =>
  new Map<string, Edge>([
    ...(declared?.frames ?? []).map((frame) => [frame.id, frame] as const),
    ...transforms.map(({ frame, parent, p_m, q }) => [frame, { parent, transform: { p_m, q } }] as const),
  ]);

/** Where no root is declared: that of the tree with the most frames. */
export function largestRoot(edges: ReadonlyMap<string, Edge>): string | undefined {
  const sized = new PlacedFrames(edges).roots
    .slice(0, MAX_EXPLAINED)
    .map((root) => ({ root, size: new PlacedFrames(edges, root).stageFrom.size }));
  return sized.sort((a, b) => b.size - a.size)[0]?.root;
}

/** The frame at the top of this one's tree. In a loop it is the first that comes round again. */
export function rootOf(edges: ReadonlyMap<string, Edge>, frame: string): string {
  const path = new Set([frame]);
  let root = frame;
  for (const id of path) path.add((root = edges.get(id)?.parent ?? id));
  return root;
}
