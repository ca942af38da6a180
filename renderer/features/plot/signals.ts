import { useMemo, useState } from 'react';
import type { DerivedRef, PlotLine, SignalRef } from '#shared/api/queries.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { unitAt } from '#shared/awp/units.ts';
import { elementName } from '#shared/base/element-names.ts';
import { pointerKeys, toPointer, valueAt } from '#shared/base/json.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { distinctLabels, plainLabel, type ValuePath } from '#shared/base/path-labels.ts';
import { GAME_CHANNELS, GAME_EXTENSION } from '#shared/awp/game-extension.ts';
import { measuredPaths } from '#shared/codecs/messages/values.ts';
import { hasKind, mainKindOf, roleOf, tryDecodeValues } from '#shared/codecs/registry.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';

const SUGGESTED_SIGNALS = 6;
const SUGGESTED_UNITS = 2;
const NONE: SignalRef[] = [];

export const signalUnit = (line: PlotLine) => ('path' in line ? unitAt(pointerKeys(line.path)) : line.unit);

/** The one channel that all the plain lines are of, which their labels then leave out. */
export function soleChannel(lines: PlotLine[]): string | undefined {
  const [first, ...others] = new Set(lines.flatMap((line) => ('path' in line ? line.channel : [])));
  return others.length === 0 ? first : undefined;
}

/** No two signals of a channel share a label. */
function signalLabels(signals: SignalRef[], manifest: WorldManifest | undefined): string[] {
  const pathOf = ({ path }: SignalRef) =>
    pointerKeys(path).map((key) => (/^(0|[1-9]\d{0,8})$/.test(key) ? Number(key) : key));
  // An entity's own name says enough, and legends are narrow.
  const brief = (path: ValuePath) =>
    plainLabel(path[0] === 'entities' && typeof path[1] === 'string' ? path.slice(1) : path);
  return signals.map((signal) => {
    const schema = manifest && findChannel(manifest, signal.channel)?.schema;
    const named = (path: ValuePath) => {
      const at = path.findLastIndex((key) => typeof key === 'number');
      const name = elementName(schema, path.slice(0, at + 1));
      return name === undefined ? brief(path) : `${name} ${brief(path.toSpliced(at, 1))}`;
    };
    const siblings = signals.filter(({ channel }) => channel === signal.channel);
    return distinctLabels(siblings.map(pathOf), named)[siblings.indexOf(signal)] ?? '';
  });
}

function derivedLabel({ expression, elementName: name }: DerivedRef): string {
  if (name === undefined) return expression;
  return /^\d+$/.test(name) ? `${expression} [${name}]` : `${name} ${expression}`;
}

export function useLineLabels(lines: PlotLine[]): string[] {
  const manifest = useManifest();
  return useMemo(() => {
    const labels = signalLabels(
      lines.filter((line) => 'path' in line),
      manifest,
    );
    const isOfOne = soleChannel(lines) !== undefined;
    return lines.map((line) =>
      'path' in line ? `${isOfOne ? '' : `${line.channel} `}${labels.shift()}` : derivedLabel(line),
    );
  }, [lines, manifest]);
}

/** The first few numbers of a payload, keeping to two units so that each has an axis. Those with a unit come first. */
function suggest(channel: string, all: string[][]): SignalRef[] {
  const units = [...new Set(all.map(unitAt))].filter((unit) => unit !== undefined).slice(0, SUGGESTED_UNITS);
  const chosen = units.length > 0 ? all.filter((keys) => units.includes(unitAt(keys) ?? '')) : all;
  return chosen.slice(0, SUGGESTED_SIGNALS).map((keys) => ({ channel, path: toPointer(keys) }));
}

const rankOf = (channel: Channel) =>
  roleOf(channel) === 'proprioception' ? 0 : roleOf(channel) === 'pose' ? 1 : 2;

const isMeasurement = (channel: Channel) =>
  channel.schema.messages !== 0 && (rankOf(channel) < 2 || mainKindOf(channel) === 'values');

/** Of joints and poses, where they are. */
function topicPaths(channel: Channel, values: unknown): string[][] {
  const all = measuredPaths(values);
  const positions = all.filter((keys) => keys.includes('position'));
  return rankOf(channel) < 2 && positions.length > 0 ? positions : all;
}

/**
 * What a plot shows until the user chooses: the manifest gives no types, so it comes from a first frame. In a
 * game it is the fields of the selected entity.
 */
export function useSuggestedSignals(isWanted: boolean): SignalRef[] {
  const { id, file } = useSourceInfo();
  const granted = new Set(useSession()?.channels.map(({ channel }) => channel));
  const isOfTopics = isForeign(file);
  const manifest = useManifest();
  const isGame = manifest?.extensions?.[GAME_EXTENSION] !== undefined;
  const entity = useSource(({ selectedEntity }) => (isGame ? selectedEntity : undefined));
  const [suggested, setSuggested] = useState<{ entity?: string; signals: SignalRef[] }>();
  const candidates = (manifest?.observation_channels ?? [])
    .filter(({ id: name }) => !isGame || name === GAME_CHANNELS.fields)
    .filter((channel) => hasKind(channel, 'values') && !channel.id.startsWith('awp.'))
    .filter((channel) => (isOfTopics ? isMeasurement(channel) : granted.has(channel.id)))
    .sort((a, b) => rankOf(a) - rankOf(b) || (isOfTopics ? (b.rate_hz ?? 0) - (a.rate_hz ?? 0) : 0));

  const awaited = isWanted && (!suggested || suggested.entity !== entity) ? candidates : [];
  useWatch(['suggestion', entity], { on: awaited.map((channel) => channel.id) }, async (cursor) => {
    for (const channel of awaited) {
      const view = await query(id, 'frame', { channel: channel.id }, isOfTopics ? 'live' : cursor);
      if (typeof view !== 'object') return;
      const [values, under] = [
        tryDecodeValues(channel, view.frame.payload),
        entity ? ['entities', entity] : [],
      ];
      const paths = isOfTopics
        ? topicPaths(channel, values)
        : numberPaths(valueAt(values, under)).map((keys) => [...under, ...keys]);
      const signals = suggest(channel.id, paths);
      if (signals.length > 0) {
        setSuggested({ entity, signals });
        return;
      }
    }
  });
  return suggested?.signals ?? NONE;
}
