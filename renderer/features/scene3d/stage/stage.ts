import { Box3, Matrix4 } from 'three';
import { createStore } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import type { FrameStamp } from '#shared/api/queries.ts';
import type { SceneGraph } from '#shared/codecs/kinds/scene.ts';
import { markDrawn } from '../../../sdk/frames.ts';
import { PlacedFrames } from '#shared/model/placed-frames.ts';
import type { UpAxis } from '#shared/model/up-axis.ts';
import { CameraRig } from '../../../ui/camera/camera-rig.ts';
import { Footing } from './footing.ts';
import { boundsOf, GrowingBox } from '../../../ui/camera/framing.ts';
import { layOutLabels } from './label-layout.ts';
import { LabelSheet } from './label-sheet.ts';
import type { Layer, SceneContext } from './layer.ts';
import { originOf } from './shapes.ts';

export type Range = [least: number, most: number];

/** What the controls around the canvas show. Each field keeps its identity until its content changes. */
export interface StageFacts {
  frames: string[];
  roots: string[];
  fixedFrame: string;
  up: UpAxis;
  guessedUp?: UpAxis;
  warnings: string[];
  /** By channel: how old its newest frame is, how many points it has drawn, and the values that colour them. */
  agesNs: Record<string, number | undefined>;
  pointCounts: Record<string, number | undefined>;
  colorRanges: Record<string, Range | undefined>;
  /** By channel: what a cloud brings to be coloured by. */
  ownShades: Record<string, 'color' | 'intensity' | undefined>;
  intensityRanges: Record<string, Range | undefined>;
  /** By robot model: the channel that its joints come from. */
  jointChannels: Record<string, string | undefined>;
  gridStepM?: number;
  /** Set once large clouds have been following one another. */
  isCrowded?: true;
  hoveredEntity?: string;
}

/** Holds the layers of one 3D view, and takes them through each draw. */
export class Stage {
  readonly facts = createStore<StageFacts>(() => ({
    frames: [],
    roots: [],
    fixedFrame: '',
    up: 'z',
    warnings: [],
    agesNs: {},
    pointCounts: {},
    colorRanges: {},
    ownShades: {},
    jointChannels: {},
    intensityRanges: {},
  }));
  readonly rig = new CameraRig(() => this.redraw('now'));
  readonly labelSheet = new LabelSheet();
  readonly layers = new Set<Layer>();
  readonly #source: SourceId;
  #sceneContext: SceneContext = {
    tree: new PlacedFrames(new Map()),
    fixedFrame: '',
    up: 'z',
    stageFromFixed: new Matrix4(),
    graphs: new Map(),
    modelled: [],
    extent: new GrowingBox().box,
    scheme: 'dark',
  };
  readonly #footing = new Footing();
  #treeFaults: string[] = [];
  #followedFrame?: string;
  #everything = new GrowingBox();
  #contents = new GrowingBox();
  #undrawn: FrameStamp[] = [];
  #wanted?: 'soon' | 'now' = 'now';
  #wake?: () => void;
  readonly #awaitingDraw: (() => void)[] = [];

  constructor(source: SourceId) {
    this.#source = source;
  }

  get sceneContext(): SceneContext {
    return this.#sceneContext;
  }

  /** Whether a draw is due: `now` answers the user's hand, and `soon` shows new data. */
  get wanted(): 'soon' | 'now' | undefined {
    return this.#wanted;
  }

  get isAwaited(): boolean {
    return this.#awaitingDraw.length > 0;
  }

  onRedraw(wake: (() => void) | undefined): void {
    this.#wake = wake;
  }

  redraw(when: 'soon' | 'now' = 'soon'): void {
    if (this.#wanted !== 'now') this.#wanted = when;
    this.#wake?.();
  }

  /** Resolves once what the layers now hold has gone to the GPU. */
  drawn(): Promise<void> {
    this.redraw();
    return new Promise((resolve) => this.#awaitingDraw.push(resolve));
  }

  /** Adds a layer, and returns the function that removes and disposes of it. */
  add(layer: Layer): () => void {
    this.layers.add(layer);
    this.redraw();
    return () => {
      this.layers.delete(layer);
      layer.dispose();
      this.redraw();
    };
  }

  change(change: Partial<SceneContext>): void {
    this.#sceneContext = { ...this.#sceneContext, ...change };
    this.redraw();
  }

  setTree(edges: PlacedFrames['edges'], root: string | undefined, fault: string | undefined): void {
    const tree = new PlacedFrames(edges, root, this.#sceneContext.stageFromFixed);
    if (tree.fixed !== this.#sceneContext.fixedFrame) {
      this.#footing.restart(tree.fixed);
      this.fit();
    }
    this.#treeFaults = [...(fault ? [fault] : []), ...tree.faults];
    this.change({ tree, fixedFrame: tree.fixed });
    this.report({ frames: [...tree.edges.keys()], roots: tree.roots, fixedFrame: tree.fixed });
  }

  /** Without an axis it is guessed. */
  setUp(up: UpAxis | undefined): void {
    this.#footing.chosenUp = up;
    this.redraw('now');
  }

  setGraph(channel: string, graph: SceneGraph | undefined): void {
    const graphs = new Map(this.#sceneContext.graphs);
    if (graph) graphs.set(channel, graph);
    else graphs.delete(channel);
    this.change({ graphs });
  }

  /** Returns the function that takes it back. */
  noteModelled(name: string): () => void {
    this.change({ modelled: [...this.#sceneContext.modelled, name] });
    return () => this.change({ modelled: this.#sceneContext.modelled.filter((each) => each !== name) });
  }

  follow(frame: string | undefined): void {
    this.#followedFrame = frame;
    this.redraw('now');
  }

  fit(): void {
    [this.#everything, this.#contents] = [new GrowingBox(), new GrowingBox()];
    this.rig.fit();
    this.redraw('now');
  }

  /** Says that a layer now holds this frame. It counts as seen once it has been drawn. */
  present(stamp: FrameStamp): void {
    if (!this.#wanted) markDrawn(this.#source, stamp);
    else this.#undrawn = [...this.#undrawn.filter(({ channel }) => channel !== stamp.channel), stamp];
  }

  report(change: Partial<StageFacts>): void {
    const facts = this.facts.getState();
    const news = Object.entries(change).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(facts[key as keyof StageFacts]),
    );
    if (news.length > 0) this.facts.setState(Object.fromEntries(news));
  }

  draw(size: { width: number; height: number }, render: () => void): void {
    this.#wanted = undefined;
    for (const resolve of this.#awaitingDraw.splice(0)) resolve();
    // Until the first tree has come, every frame would be reported missing.
    if (this.#sceneContext.fixedFrame === '') return;
    const layers = [...this.layers];
    const refresh = () => layers.forEach((layer) => layer.refresh(this.#sceneContext));
    this.#footing.guessUp(this.#sceneContext.tree, this.#sceneContext.graphs.values());
    this.#takeFooting();
    refresh();
    this.#footing.approach(layers.map(({ bounds }) => bounds));
    if (this.#takeFooting()) refresh();
    if (this.#survey(layers)) refresh();

    const { tree, extent } = this.#sceneContext;
    const followed = tree.stageFrom.get(this.#followedFrame ?? '');
    this.rig.aim(
      this.#contents.isEmpty ? extent : this.#contents.box,
      extent,
      followed && originOf(followed),
    );
    render();
    const labels = layers.flatMap((layer) => layer.labels);
    this.labelSheet.show(layOutLabels(labels, this.rig.camera, size));
    for (const stamp of this.#undrawn.splice(0)) markDrawn(this.#source, stamp);

    // A fault of the tree is said once: by the layer that it keeps from being drawn, if there is one.
    const ofLayers = layers.flatMap((layer) => layer.warnings);
    const ofTree = this.#treeFaults.filter((fault) => !ofLayers.some((warning) => warning.endsWith(fault)));
    this.report({ warnings: [...new Set([...ofLayers, ...ofTree])] });
  }

  /** Says whether the fixed frame has moved on the stage. */
  #takeFooting(): boolean {
    const { up, guessedUp, stageFromFixed } = this.#footing;
    const held = this.#sceneContext;
    this.report({ up, guessedUp });
    if (stageFromFixed.equals(held.stageFromFixed)) return false;
    const tree = new PlacedFrames(held.tree.edges, held.fixedFrame, stageFromFixed);
    this.#sceneContext = { ...held, tree, up, stageFromFixed };
    this.fit();
    return true;
  }

  /** Takes the extent and the room from the layers, and says whether either has changed. */
  #survey(layers: Layer[]): boolean {
    const room = layers.find((layer) => layer.room)?.room;
    this.#contents.include(room?.contents ?? new Box3());
    const hasGrown = this.#everything.include(boundsOf(layers.map(({ bounds }) => bounds)));
    const held = this.#sceneContext;
    const isSameRoom = room && held.room ? room.outer.equals(held.room.outer) : room === held.room;
    if (!hasGrown && isSameRoom) return false;
    this.#sceneContext = { ...held, room, extent: this.#everything.box };
    return true;
  }
}
