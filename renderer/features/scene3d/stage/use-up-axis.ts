import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { UP_AXES } from '#shared/model/up-axis.ts';
import { saveChannelLayout } from '../../../sdk/preferences.ts';
import { useSource, useSourceInfo } from '../../../sdk/source.ts';

/** The user's choice. It is kept for the world as a layout key of its frame tree, so every 3D view has it. */
export function useUpAxis() {
  const { id } = useSourceInfo();
  const kept = useSource(({ preferences }) => preferences?.channelLayouts?.[TF_CHANNEL]?.up);
  const choose = (up: string) => saveChannelLayout(id, TF_CHANNEL, { up: up || undefined });
  return [UP_AXES.find((axis) => axis === kept), choose] as const;
}
