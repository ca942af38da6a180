import { useEffect, useState } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { roleOf } from '#shared/codecs/registry.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { useLaidOutChannels } from '../../sdk/frames.ts';
import { useWatch } from '../../sdk/query.ts';
import { patchModelFiles } from '../../sdk/robot-files.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { findTrailFields, mayHaveTrails } from './find-trail-fields.ts';
import { listLayers } from './layers/registry.ts';
import { useRobots } from '../../sdk/robots.ts';
import { MAX_TRAILS, poseTrail, type TrailField } from './stage/trail-fields.ts';

/** A field that has been seen stays listed. */
function useTrailFields(channels: Channel[]): TrailField[] {
  const { id } = useSourceInfo();
  const [fields, setFields] = useState<TrailField[]>([]);
  const searched = channels.filter(mayHaveTrails);

  useWatch(
    'trail fields',
    { on: searched.map((channel) => channel.id), intervalMs: 500 },
    async (cursor, isCurrent) => {
      const found = (await findTrailFields(id, searched, cursor)).flatMap((each) => each ?? []);
      const byTitle = new Map([...fields, ...found].map((field) => [field.title, field]));
      const next = [...byTitle.values()].slice(0, MAX_TRAILS);
      if (isCurrent() && JSON.stringify(next) !== JSON.stringify(fields)) setFields(next);
    },
  );
  const poses = channels.filter((channel) => roleOf(channel) === 'pose' && channel.schema.messages !== 0);
  return [...poses.map(poseTrail), ...fields].slice(0, MAX_TRAILS);
}

/** The world's channels as the user has laid them out, and the layers that they give. */
export function useCatalogue(switched: Record<string, unknown>) {
  const channels = useLaidOutChannels();
  const { id, file } = useSourceInfo();
  const robots = useRobots();
  const urdf = robots.robots.find((robot) => robot.urdf)?.urdf;
  useEffect(() => {
    if (urdf) patchModelFiles(id, { urdf });
  }, [id, urdf]);
  const hasAwp = !isForeign(file);
  return {
    channels,
    layers: listLayers({ channels, trails: useTrailFields(channels), hasAwp, ...robots }, switched),
  };
}
