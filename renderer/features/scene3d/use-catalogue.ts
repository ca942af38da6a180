import { useMemo, useState } from 'react';
import { isJsonModality } from '#shared/awp/modalities.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { isSceneChannel } from '#shared/codecs/scene-graph.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useManifest, useSource, useSourceInfo } from '../../sdk/source.ts';
import { MAX_TRAILS, listLayers, trailFieldsOf, type TrailField } from './catalogue.ts';

const SEARCHED_BYTES = 256 * 1024;

/** A manifest gives no types, so position fields are found in the frames. One that has been seen stays listed. */
function useTrailFields(channels: Channel[]): TrailField[] {
  const { id } = useSourceInfo();
  const [fields, setFields] = useState<TrailField[]>([]);
  const searched = channels
    .filter(
      (channel) => isJsonModality(channel.modality) && channel.id !== TF_CHANNEL && !isSceneChannel(channel),
    )
    .map((channel) => channel.id);

  useWatch('trail fields', { on: searched, intervalMs: 500 }, async (cursor, isCurrent) => {
    const views = await Promise.all(searched.map((channel) => query(id, 'frame', { channel }, cursor)));
    const found = views.flatMap((view) =>
      typeof view === 'object' && view.frame.payload.length <= SEARCHED_BYTES
        ? trailFieldsOf(view.channel, tryDecodeJson(view.frame.payload))
        : [],
    );
    const byTitle = new Map([...fields, ...found].map((field) => [field.title, field]));
    const next = [...byTitle.values()].slice(0, MAX_TRAILS);
    if (isCurrent() && JSON.stringify(next) !== JSON.stringify(fields)) setFields(next);
  });
  return fields;
}

/** The world's channels as the user has laid them out, and the layers that they give. */
export function useCatalogue(switched: Record<string, unknown>) {
  const declared = useManifest()?.observation_channels;
  const layouts = useSource(({ preferences }) => preferences?.channelLayouts);
  const channels = useMemo(
    () => declared?.map((it) => ({ ...it, schema: { ...it.schema, ...layouts?.[it.id] } })) ?? [],
    [declared, layouts],
  );
  return { channels, layers: listLayers(channels, useTrailFields(channels), switched) };
}
