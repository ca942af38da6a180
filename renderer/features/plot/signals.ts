import { useState } from 'react';
import type { SignalRef } from '#shared/api/queries.ts';
import { unitAt } from '#shared/awp/units.ts';
import { pointerKeys, toPointer, valueAt } from '#shared/base/json.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { distinctLabels, plainLabel, type ValuePath } from '#shared/base/path-labels.ts';
import { GAME_CHANNELS, GAME_EXTENSION } from '#shared/awp/game-extension.ts';
import { hasKind, roleOf, tryDecodeValues } from '#shared/codecs/registry.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';

const SUGGESTED_SIGNALS = 6;
const SUGGESTED_UNITS = 2;
const NONE: SignalRef[] = [];

export const signalUnit = ({ path }: SignalRef) => unitAt(pointerKeys(path));

/** No two signals of a channel share a label. */
export function signalLabels(signals: SignalRef[]): string[] {
  const pathOf = ({ path }: SignalRef) =>
    pointerKeys(path).map((key) => (/^(0|[1-9]\d{0,8})$/.test(key) ? Number(key) : key));
  // An entity's own name says enough, and legends are narrow.
  const brief = (path: ValuePath) =>
    plainLabel(path[0] === 'entities' && typeof path[1] === 'string' ? path.slice(1) : path);
  return signals.map((signal) => {
    const siblings = signals.filter(({ channel }) => channel === signal.channel);
    return distinctLabels(siblings.map(pathOf), brief)[siblings.indexOf(signal)] ?? '';
  });
}

/** The first few numbers of a payload, keeping to two units so that each has an axis. Those with a unit come first. */
function suggest(channel: string, payload: unknown, under: string[]): SignalRef[] {
  const all = numberPaths(valueAt(payload, under)).map((keys) => [...under, ...keys]);
  const units = [...new Set(all.map(unitAt))].filter((unit) => unit !== undefined).slice(0, SUGGESTED_UNITS);
  const chosen = units.length > 0 ? all.filter((keys) => units.includes(unitAt(keys) ?? '')) : all;
  return chosen.slice(0, SUGGESTED_SIGNALS).map((keys) => ({ channel, path: toPointer(keys) }));
}

/**
 * What a plot shows until the user chooses: the manifest gives no types, so it comes from a first frame. In a
 * game it is the fields of the selected entity.
 */
export function useSuggestedSignals(isWanted: boolean): SignalRef[] {
  const { id } = useSourceInfo();
  const granted = new Set(useSession()?.channels.map(({ channel }) => channel));
  const manifest = useManifest();
  const isGame = manifest?.extensions?.[GAME_EXTENSION] !== undefined;
  const entity = useSource(({ selectedEntity }) => (isGame ? selectedEntity : undefined));
  const [suggested, setSuggested] = useState<{ entity?: string; signals: SignalRef[] }>();
  const candidates = (manifest?.observation_channels ?? [])
    .filter(({ id: name }) => !isGame || name === GAME_CHANNELS.fields)
    .filter(
      (channel) => hasKind(channel, 'values') && !channel.id.startsWith('awp.') && granted.has(channel.id),
    )
    .sort((a, b) => Number(roleOf(b) === 'proprioception') - Number(roleOf(a) === 'proprioception'));

  const awaited = isWanted && (!suggested || suggested.entity !== entity) ? candidates : [];
  useWatch(['suggestion', entity], { on: awaited.map((channel) => channel.id) }, async (cursor) => {
    for (const channel of awaited) {
      const view = await query(id, 'frame', { channel: channel.id }, cursor);
      if (typeof view !== 'object') return;
      const signals = suggest(
        channel.id,
        tryDecodeValues(channel, view.frame.payload),
        entity ? ['entities', entity] : [],
      );
      if (signals.length > 0) {
        setSuggested({ entity, signals });
        return;
      }
    }
  });
  return suggested?.signals ?? NONE;
}
