import { Box } from 'lucide-react';
import type { SourceId } from '#shared/api/engine.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { hasKind, mainKindOf, roleOf } from '#shared/codecs/registry.ts';
import { robotsInManifest } from '#shared/robots/declared.ts';
import type { Feature } from '../../sdk/feature.ts';
import type { SourceSummary } from '../../sdk/panel.ts';
import { query } from '../../sdk/query.ts';
import { chooseModel } from '../../sdk/robot-files.ts';
import { infoOf, sourceState } from '../../sdk/source.ts';
import { findTrailFields } from './find-trail-fields.ts';

const SPATIAL_KINDS = ['cloud', 'scene', 'transforms', 'figures', 'joints'] as const;

const isSpatial = (channel: Channel) =>
  SPATIAL_KINDS.some((kind) => hasKind(channel, kind)) || roleOf(channel) === 'pose';

/** Most such channels have a position, but no manifest says so. */
const isProprioception = (channel: Channel) => roleOf(channel) === 'proprioception';

const hasSpace = ({ manifest, session, channels, preferences }: SourceSummary) =>
  channels.some(isSpatial) ||
  session?.envelopes.some(({ spatial }) => spatial) === true ||
  (session?.frameTree?.frames.length ?? 0) > 1 ||
  [...(preferences?.robots ?? []), ...(manifest ? robotsInManifest(manifest) : [])].length > 0;

async function lacksData(id: SourceId, source: SourceSummary): Promise<boolean | undefined> {
  if (hasSpace(source) || (infoOf(id)?.file && (await query(id, 'robots', {}, 'live')).length > 0))
    return false;
  const likely = await findTrailFields(id, source.channels.filter(isProprioception), 'live');
  if (likely.some((fields) => fields?.length)) return false;
  if (likely.includes(undefined)) return undefined;
  const { cursor } = sourceState(id);
  const rest = await Promise.all([
    findTrailFields(
      id,
      source.channels.filter((channel) => !isProprioception(channel)),
      'live',
    ),
    // A position may be missing for a while, as when a fix is lost.
    cursor === 'live' ? [] : findTrailFields(id, source.channels, cursor),
  ]);
  return rest.flat().every((fields) => !fields?.length);
}

export const scene3d: Feature = {
  panels: {
    scene3d: {
      title: '3D',
      icon: Box,
      home: 'stage',
      worksWithoutAwp: true,
      views: (channel) =>
        mainKindOf(channel) === 'cloud' || hasKind(channel, 'transforms') || hasKind(channel, 'figures'),
      isEmpty: (source) => !hasSpace(source) && !source.channels.some(isProprioception),
      lacksData,
      load: () => import('./Scene3dPanel.tsx'),
    },
  },
  commands: {
    File: ({ source, dock }) => [
      {
        id: 'add-model',
        title: 'Add a robot model…',
        keywords: 'urdf xacro gltf mesh',
        run: source && dock && (() => chooseModel(source.id)),
      },
    ],
  },
};
