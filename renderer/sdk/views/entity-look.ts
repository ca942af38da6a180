import { use, useMemo } from 'react';
import type { Vec3 } from '#shared/awp/schemas/common.ts';
import { classNumber, type Entity } from '#shared/codecs/kinds/scene.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { useControlFacts } from '../control.ts';
import { PinnedCursorContext } from '../panel.ts';
import { useSession, useSource, useSourceInfo } from '../source.ts';
import { seriesToken, tokenColor } from '../../ui/colors.ts';
import type { Tone } from '../../ui/messages.tsx';

/** The world's own hint, or else one theme colour for each class. */
export function entityColor(entity: Entity): string {
  return entity.color ?? tokenColor(seriesToken(classNumber(entity)));
}

/** What the source's session holds, and what its agent is called. */
export interface OwnEmbodiments {
  ids: readonly string[];
  word: string;
  /** In another agent’s source, what the studio holds in the same world. That is known only of the present. */
  yours: readonly string[];
}

export function useOwnEmbodiments(): OwnEmbodiments {
  const ids = useSession()?.embodiments;
  const word = useSourceInfo().control ? 'you' : 'this agent';
  const isPinned = typeof use(PinnedCursorContext) === 'number';
  const isPresent = useSource(({ cursor }) => cursor === 'live') && !isPinned;
  const { own } = useControlFacts();
  const held = JSON.stringify(isPresent ? own.flatMap(heldBy) : []);
  return useMemo(() => ({ ids: ids ?? [], word, yours: JSON.parse(held) as string[] }), [ids, word, held]);
}

/** Who drives an entity. AWP says only "session" (AWP-MA-002), so ours are told apart by embodiment id. */
export function controllerOf(
  { id, controlled_by }: Entity,
  own: OwnEmbodiments,
): { word: string; tone: Tone } | undefined {
  if (controlled_by === undefined) return undefined;
  if (own.ids.includes(id) || own.ids.includes(controlled_by)) return { word: own.word, tone: 'accent' };
  if (own.yours.includes(id)) return { word: 'you', tone: 'teal' };
  // Seen from another agent's session, the other one may have been the user's.
  const other = own.word === 'you' ? 'agent' : 'other session';
  return { word: controlled_by === 'session' ? other : controlled_by, tone: 'violet' };
}

/** To the millimetre, with a fixed number of digits so that it stays still as it changes. */
export const formatPosition = (p_m: Vec3) =>
  `${p_m.map((value) => (Math.abs(value) < 0.0005 ? 0 : value).toFixed(3)).join(', ')} m`;
