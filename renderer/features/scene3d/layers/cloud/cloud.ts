import { Box3, BufferAttribute, BufferGeometry, DynamicDrawUsage, Points, Vector3, type Ray } from 'three';
import { formatCount } from '#shared/base/format.ts';
import { originMatrix, type PointCloud } from '#shared/codecs/kinds/cloud.ts';
import type { PlacedFrames } from '#shared/model/placed-frames.ts';
import { capacityFor } from '../../stage/batches.ts';
import {
  frameOrOnly,
  whyUnplaced,
  type Hit,
  type Layer,
  type Room,
  type SceneContext,
} from '../../stage/layer.ts';
import { CloudMaterial } from './cloud-material.ts';
import { measureCloud } from './cloud-stats.ts';

export interface Scan extends PointCloud {
  /** The frame tree as it was when the points were captured, with the fixed frame as its stage. */
  tree: PlacedFrames;
}

export type CloudStats = ReturnType<typeof measureCloud> & { count: number };

/** The points of one channel, uploaded once a frame and placed by a matrix. */
export class Cloud implements Layer {
  readonly object = new Points(new BufferGeometry(), new CloudMaterial());
  readonly bounds = new Box3();
  readonly labels = [];
  warnings: string[] = [];
  readonly #name: string;
  #attributes: Record<string, BufferAttribute> = {};
  #scan?: Scan;
  #fault?: string;
  #room?: Room;
  #stats?: CloudStats;
  #onSurvey?: (stats: CloudStats | undefined) => void;

  constructor(name: string) {
    this.#name = name;
    Object.assign(this.object, { frustumCulled: false, matrixAutoUpdate: false, visible: false });
  }

  /** `onSurvey` hears where the points lie whenever they are placed, and when they cannot be. */
  show(
    scan: Scan | undefined,
    fault: string | undefined,
    onSurvey: (stats: CloudStats | undefined) => void,
  ): void {
    [this.#scan, this.#fault, this.#stats, this.#onSurvey] = [scan, fault, undefined, onSurvey];
    if (!scan?.points.length) return;
    const count = scan.points.length / 3;
    const arrays = { position: scan.points, shade: scan.colors, intensity: scan.intensities };
    const fits = Object.entries(arrays).every(
      ([name, values]) => !values || (this.#attributes[name]?.count ?? 0) >= count,
    );
    if (!fits) this.#grow(count, scan);
    for (const [name, values] of Object.entries(arrays)) {
      const attribute = this.#attributes[name];
      if (!values || !attribute) continue;
      attribute.set(values).clearUpdateRanges();
      attribute.addUpdateRange(0, values.length);
      attribute.needsUpdate = true;
    }
    this.object.geometry.setDrawRange(0, count);
  }

  refresh(sceneContext: SceneContext): void {
    const { tree, room } = sceneContext;
    this.#room = room;
    const scan = this.#scan;
    const frame = frameOrOnly(tree, scan?.frame);
    const then = scan?.tree.fixed === tree.fixed ? scan.tree.stageFrom.get(frame ?? '') : undefined;
    // A transform that came long after the scan is better than none.
    const matrix = (
      then?.clone().premultiply(tree.stageFromFixed) ?? tree.stageFrom.get(frame ?? '')?.clone()
    )?.multiply(originMatrix(scan));
    const warnings = [
      this.#fault,
      scan && !matrix && whyUnplaced(tree, frame),
      scan?.invalid && `${formatCount(scan.invalid, 'invalid point')} left out.`,
    ];
    this.warnings = warnings.flatMap((warning) => (warning ? `${this.#name}: ${warning}` : []));
    this.object.material.setSurroundings(sceneContext);

    this.object.visible = Boolean(scan?.points.length && matrix);
    if (!scan?.points.length || !matrix) {
      this.bounds.makeEmpty();
      this.#onSurvey?.((this.#stats = undefined));
    } else if (!this.#stats || !matrix.equals(this.object.matrix)) {
      this.object.matrix.copy(matrix);
      this.object.matrixWorldNeedsUpdate = true;
      this.#stats = { ...measureCloud(scan.points, matrix), count: scan.points.length / 3 };
      this.bounds.copy(this.#stats.bounds);
      this.#onSurvey?.(this.#stats);
    }
  }

  hits(ray: Ray, slack: number): Hit[] {
    const points = this.#scan?.points;
    if (!points || !this.object.visible || slack === 0) return [];
    const local = ray.clone().applyMatrix4(this.object.matrix.clone().invert());
    const [point, offset] = [new Vector3(), new Vector3()];
    let nearest: { distance: number; point?: Vector3 } = { distance: Infinity };
    for (let at = 0; at < points.length; at += 3) {
      const distance = offset.subVectors(point.fromArray(points, at), local.origin).dot(local.direction);
      const isUnder = distance > 0 && offset.lengthSq() - distance ** 2 < (slack * distance) ** 2;
      if (!isUnder || distance >= nearest.distance) continue;
      point.applyMatrix4(this.object.matrix);
      // What is cut away with the walls and the ceiling is also clicked through.
      if (!this.#room?.outer.containsPoint(point) || this.#room.inner.containsPoint(point))
        nearest = { distance, point: point.clone() };
    }
    if (!nearest.point) return [];
    return [{ point: nearest.point, name: this.#name, isEntity: false, isSeeThrough: false }];
  }

  dispose(): void {
    this.object.geometry.dispose();
    this.object.material.dispose();
    this.#onSurvey?.(undefined);
  }

  #grow(count: number, { colors, intensities }: Scan): void {
    const capacity = capacityFor(count);
    this.#attributes = {
      position: new BufferAttribute(new Float32Array(3 * capacity), 3),
      ...(colors && { shade: new BufferAttribute(new Uint8Array(3 * capacity), 3, true) }),
      ...(intensities && { intensity: new BufferAttribute(new Float32Array(capacity), 1) }),
    };
    this.object.geometry.dispose();
    this.object.geometry = new BufferGeometry();
    for (const [name, attribute] of Object.entries(this.#attributes))
      this.object.geometry.setAttribute(name, attribute.setUsage(DynamicDrawUsage));
  }
}
