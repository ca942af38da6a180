import { useMemo } from 'react';
import type { Vec3 } from '#shared/awp/schemas/common.ts';
import type { Entity } from '#shared/payloads/scene-graph.ts';
import { useSession, useSourceInfo } from '../state/source.ts';
import { seriesToken, tokenColor } from './colors.ts';
import type { Tone } from './messages.tsx';

/** The world's own hint, or else one theme colour for each class. */
export function entityColor(entity: Entity): string {
  if (entity.color) return entity.color;
  let hash = 0;
  for (const character of entity.class.slice(0, 32)) hash += character.charCodeAt(0);
  return tokenColor(seriesToken(hash));
}

/** What the source's session holds, and what its agent is called. */
export interface OwnEmbodiments {
  ids: readonly string[];
  word: string;
}

export function useOwnEmbodiments(): OwnEmbodiments {
  const ids = useSession()?.embodiments;
  const word = useSourceInfo().address ? 'you' : 'this agent';
  return useMemo(() => ({ ids: ids ?? [], word }), [ids, word]);
}

/** Who drives an entity. AWP says only "session" (AWP-MA-002), so ours are told apart by embodiment id. */
export function controllerOf(
  { id, controlled_by }: Entity,
  own: OwnEmbodiments,
): { word: string; tone: Tone } | undefined {
  if (controlled_by === undefined) return undefined;
  if (own.ids.includes(id)) return { word: own.word, tone: 'accent' };
  return { word: controlled_by === 'session' ? 'agent' : controlled_by, tone: 'violet' };
}

/** To the millimetre, with a fixed number of digits so that it stays still as it changes. */
export const formatPosition = (p_m: Vec3) =>
  `${p_m.map((value) => (Math.abs(value) < 0.0005 ? 0 : value).toFixed(3)).join(', ')} m`;
