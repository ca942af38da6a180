import {
  Box3,
  BoxGeometry,
  Color,
  DoubleSide,
  FrontSide,
  CylinderGeometry,
  Group,
  type Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PlaneGeometry,
  SphereGeometry,
  Vector3,
  type Ray,
} from 'three';
import { messageOf } from '#shared/base/problem.ts';
import type { Mesh } from '#shared/codecs/kinds/scene.ts';
import type { UpAxis } from '#shared/model/up-axis.ts';
import { tokenColor } from '../../../ui/colors.ts';
import { Solids, Strokes, type Line, type Solid } from './batches.ts';
import { diagonalOf, UNIT_BOX } from '../../../ui/camera/framing.ts';
import type { Label } from './label-layout.ts';
import { frameOrOnly, whyUnplaced, type Hit, type Layer, type Room, type SceneContext } from './layer.ts';
import { facesOutwards, unitGeometry } from './mesh-geometry.ts';

const STALE_FADE = 0.65;
export const BACKGROUND_TOKEN = 'sunken';

export const PENS = {
  ground: { linewidth: 1, transparent: false, order: -1 },
  faint: { linewidth: 1, opacity: 0.22, order: 1 },
  thin: { linewidth: 1, opacity: 0.75, order: 2 },
  bold: { linewidth: 2, order: 3 },
  /** Shows through whatever is in front of it. */
  over: { linewidth: 2, depthTest: false, order: 4 },
};
export type Pen = keyof typeof PENS;

/** Each is one metre across, about its origin. */
const FORMS = {
  box: () => new Solids(new BoxGeometry(), new MeshLambertMaterial()),
  ball: () => new Solids(new SphereGeometry(0.5, 20, 12), new MeshLambertMaterial()),
  cylinder: () =>
    new Solids(new CylinderGeometry(0.5, 0.5, 1, 24).rotateX(Math.PI / 2), new MeshLambertMaterial()),
  // It hides nothing, since a world may have things below z = 0.
  floor: () => new Solids(new PlaneGeometry(), new MeshBasicMaterial({ depthWrite: false }), -1),
};
export type Form = keyof typeof FORMS | Mesh;

/** A world's mesh may be a sheet, or wound the other way. */
const solidsFor = (form: Form) =>
  typeof form === 'string'
    ? FORMS[form]()
    : new Solids(
        unitGeometry(form),
        new MeshLambertMaterial({ side: facesOutwards(form) ? FrontSide : DoubleSide }),
      );

export type Painter = (sketch: Sketch) => void;

export const themeColor = (token: string) => new Color(tokenColor(token));

/** A layer of lines, solids and labels. Its painter runs again whenever something that it read has changed. */
export class Sketch implements Layer {
  readonly object = new Group();
  readonly bounds = new Box3();
  readonly isGhost: boolean;
  room?: Room;
  labels: Label[] = [];
  warnings: string[] = [];
  readonly #name: string;
  readonly #strokes = new Map<Pen, Strokes>();
  readonly #solids = new Map<Form, Solids>();
  readonly #reads = new Set<keyof SceneContext>();
  #sceneContext: SceneContext;
  #targets: (Omit<Hit, 'point'> & { stageFromUnit: Matrix4 })[] = [];
  #painter?: Painter;
  #isPainted = false;
  #fade?: Color;
  #isStale = false;

  /** The solids of a ghost can be seen through. */
  constructor(name: string, sceneContext: SceneContext, isGhost = false) {
    this.isGhost = isGhost;
    this.#name = name;
    this.#sceneContext = sceneContext;
  }

  setPainter(painter: Painter | undefined): void {
    [this.#painter, this.#isPainted] = [painter, false];
  }

  setStale(isStale: boolean): void {
    [this.#isStale, this.#isPainted] = [isStale, false];
  }

  read<Key extends keyof SceneContext>(key: Key): SceneContext[Key] {
    this.#reads.add(key);
    return this.#sceneContext[key];
  }

  get up(): UpAxis {
    return this.read('up');
  }

  /** A length for markers that suits the size of the world. */
  get markerM(): number {
    return diagonalOf(this.read('extent')) / 40;
  }

  /** The stage from this frame, or a warning. */
  place(named: string | undefined): Matrix4 | undefined {
    if (named === this.read('fixedFrame')) return this.read('stageFromFixed').clone();
    const tree = this.read('tree');
    const frame = frameOrOnly(tree, named);
    const matrix = frame === undefined ? undefined : tree.stageFrom.get(frame);
    if (!matrix && this.warnings.length < 3) this.warn(whyUnplaced(tree, frame));
    return matrix?.clone();
  }

  warn(text: string): void {
    const warning = `${this.#name}: ${text}`;
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  label(label: Label): void {
    this.labels.push(this.#isStale ? { ...label, note: 'stale', tone: 'warn' } : label);
  }

  line(pen: Pen, from: Vector3, to: Vector3, color: Color): void {
    const strokes = this.#strokes.get(pen) ?? this.#adopt(this.#strokes, pen, new Strokes(PENS[pen]));
    strokes.add(from, to, this.#faded(color));
  }

  solid(form: Form, stageFromUnit: Matrix4, color: Color): void {
    const solids =
      this.#solids.get(form) ??
      this.#adopt(this.#solids, form, this.isGhost ? solidsFor(form).asGhost() : solidsFor(form));
    solids.add(stageFromUnit, this.#faded(color));
  }

  linesOf(pen: Pen): Iterable<Line> {
    return this.#strokes.get(pen)?.shown() ?? [];
  }

  get forms(): Form[] {
    return [...this.#solids.keys()];
  }

  solidsOf(form: Form): Solid[] {
    return this.#solids.get(form)?.shown ?? [];
  }

  /** Makes a box something that the pointer can hit. */
  target(stageFromUnit: Matrix4, hit: Omit<Hit, 'point'>): void {
    this.#targets.push({ ...hit, stageFromUnit });
  }

  refresh(sceneContext: SceneContext): void {
    const isSame = [...this.#reads].every((key) => sceneContext[key] === this.#sceneContext[key]);
    this.#sceneContext = sceneContext;
    if (this.#isPainted && isSame) return;
    [this.labels, this.warnings, this.#targets, this.#isPainted] = [[], [], [], true];
    this.bounds.makeEmpty();
    this.room = undefined;
    this.#reads.clear();
    this.#reads.add('scheme');
    this.#fade = this.#isStale ? themeColor(BACKGROUND_TOKEN) : undefined;
    try {
      this.#painter?.(this);
    } catch (error) {
      this.warn(messageOf(error));
    }
    for (const batch of this.#batches) batch.commit();
  }

  hits(ray: Ray): Hit[] {
    return this.#targets.flatMap(({ stageFromUnit, ...hit }) => {
      const local = ray.clone().applyMatrix4(stageFromUnit.clone().invert());
      const point = local.intersectBox(UNIT_BOX, new Vector3())?.applyMatrix4(stageFromUnit);
      return point ? [{ ...hit, point }] : [];
    });
  }

  dispose(): void {
    for (const batch of this.#batches) batch.dispose();
  }

  get #batches(): (Strokes | Solids)[] {
    return [...this.#strokes.values(), ...this.#solids.values()];
  }

  #adopt<Key, Batch extends Strokes | Solids>(batches: Map<Key, Batch>, key: Key, batch: Batch): Batch {
    batches.set(key, batch);
    this.object.add(batch.object);
    return batch;
  }

  #faded(color: Color): Color {
    return this.#fade ? color.clone().lerp(this.#fade, STALE_FADE) : color;
  }
}
