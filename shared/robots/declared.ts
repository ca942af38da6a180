// The robots that a source describes by itself.
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { textAt, valueAt } from '../base/json.ts';
import { MODEL_LIMITS } from './model.ts';

/** In a manifest's `extensions`: `{models: [{urdf, frame}]}`. */
export const ROBOTS_EXTENSION = 'x-awpstudio.robots';

export function robotsInManifest({ extensions }: WorldManifest): { urdf: string; frame?: string }[] {
  const listed = valueAt(extensions, [ROBOTS_EXTENSION, 'models']);
  return (Array.isArray(listed) ? listed : []).slice(0, MODEL_LIMITS.robots).flatMap((entry) => {
    const urdf = textAt(entry, 'urdf');
    return urdf === undefined ? [] : [{ urdf, frame: textAt(entry, 'frame') }];
  });
}

/** ROS 2 publishes a robot's URDF once, as a string. */
export const descriptionChannels = ({ observation_channels: channels }: WorldManifest) =>
  channels
    .filter(({ id, schema }) => /(^|\/)robot_description$/.test(id) && schema.messages !== 0)
    .slice(0, MODEL_LIMITS.robots);
