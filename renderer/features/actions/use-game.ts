import { useMemo } from 'react';
import { isObject } from '#shared/base/json.ts';
import { GAME_CHANNELS, type GameStatus } from '#shared/awp/game-extension.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { tryDecode } from '#shared/codecs/registry.ts';
import { useChannel, useFrame } from '../../sdk/frames.ts';

const INTERVAL_MS = 200;

/** A bridged game at the cursor. Its status is unchecked, since any world can claim to be one. */
export function useGame() {
  const scene = useFrame(GAME_CHANNELS.scene, INTERVAL_MS);
  const frame = useFrame(GAME_CHANNELS.status, INTERVAL_MS)?.frame;
  const channel = useChannel(GAME_CHANNELS.scene);
  const entities = useMemo(
    () => channel && scene && tryDecode(channel, 'scene', scene.frame.payload)?.entities,
    [channel, scene],
  );
  const json = frame && tryDecodeJson(frame.payload);
  const status: Partial<Record<keyof GameStatus, unknown>> = isObject(json) ? json : {};
  return { entities, status };
}
