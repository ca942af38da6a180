// Scene graphs as Foxglove's `SceneUpdate`.
import type { Pose } from '#shared/awp/schemas/common.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { classNumber, type Entity } from '#shared/codecs/kinds/scene.ts';
import { hasKind, tryDecode } from '#shared/codecs/registry.ts';
import type { FoxgloveMessage, Timestamp } from './foxglove-messages.ts';

const MATCHING_ID = 0;
const UNSIZED_M = 0.1;
const LABEL_PX = 12;
const CLASS_COLORS = ['#6aa6ff', '#f5b453', '#4fd1a1', '#c29dff', '#5fd6ea', '#f58fd0', '#c3d65c', '#aab3c2'];

function colorOf(entity: Entity) {
  const hex = (entity.color ?? CLASS_COLORS[classNumber(entity) % CLASS_COLORS.length] ?? '').slice(1);
  const digits = hex.length === 3 ? hex.replace(/./g, '$&$&') : hex;
  const [r, g, b] = [...Buffer.from(digits, 'hex')].map((byte) => byte / 255);
  return { r, g, b, a: 1 };
}

function sceneEntity(entity: Entity, { frame, p_m, q }: Pose, timestamp: Timestamp) {
  const [x, y, z] = entity.size_m ?? [UNSIZED_M, UNSIZED_M, UNSIZED_M];
  const position = { x: p_m[0], y: p_m[1], z: p_m[2] };
  const orientation = { x: q[0], y: q[1], z: q[2], w: q[3] };
  const label = {
    pose: { position: { ...position, z: position.z + z / 2 }, orientation: { w: 1 } },
    billboard: true,
    fontSize: LABEL_PX,
    scaleInvariant: true,
    color: { r: 1, g: 1, b: 1, a: 1 },
    text: entity.id,
  };
  return {
    timestamp,
    frameId: frame,
    id: entity.id,
    frameLocked: true,
    metadata: [{ key: 'class', value: entity.class }],
    cubes: [{ pose: { position, orientation }, size: { x, y, z }, color: colorOf(entity) }],
    texts: [label],
  };
}

/** Foxglove keeps an entity until it is deleted, so this remembers what each channel has shown. */
export class SceneUpdates {
  readonly #shown = new Map<string, string[]>();

  /** Nothing unless the payload is a scene. An entity without a pose cannot be drawn. */
  next(channel: Channel, payload: Uint8Array, timestamp: Timestamp): FoxgloveMessage | undefined {
    const scene = hasKind(channel, 'scene') ? tryDecode(channel, 'scene', payload) : undefined;
    if (!scene) return undefined;
    const entities = [...scene.entities.values()].flatMap((entity) =>
      entity.pose ? sceneEntity(entity, entity.pose, timestamp) : [],
    );
    const deletions = (this.#shown.get(channel.id) ?? [])
      .filter((id) => !scene.entities.get(id)?.pose)
      .map((id) => ({ timestamp, type: MATCHING_ID, id }));
    this.#shown.set(
      channel.id,
      entities.map(({ id }) => id),
    );
    return { topic: `/${channel.id}/entities`, type: 'SceneUpdate', fields: { deletions, entities } };
  }
}
