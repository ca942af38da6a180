import { useMemo } from 'react';
import { isObject } from '#shared/base/json.ts';
import { GAME_CHANNELS, type GameStatus } from '#shared/awp/game-extension.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { tryReadSceneGraph } from '#shared/codecs/scene-graph.ts';
import { useFrame } from '../../sdk/frames.ts';

const INTERVAL_MS = 200;

/** A bridged game at the cursor. Its status is unchecked, since any world can claim to be one. */
export function useGame() {
  const scene = useFrame(GAME_CHANNELS.scene, INTERVAL_MS);
  const frame = useFrame(GAME_CHANNELS.status, INTERVAL_MS)?.frame;
  const entities = useMemo(() => scene && tryReadSceneGraph(scene.frame.payload)?.entities, [scene]);
  const json = frame && tryDecodeJson(frame.payload);
  const status: Partial<Record<keyof GameStatus, unknown>> = isObject(json) ? json : {};
  return { entities, status };
}
