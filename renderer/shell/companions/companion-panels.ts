import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { MAX_LISTED, moreCommand, type CommandEntry } from '../../sdk/commands.ts';
import type { PanelParams } from '../../sdk/panel.ts';
import { panelKind, viewersOf } from '../../sdk/registry.tsx';
import { sourceState, viewIdOf } from '../../sdk/source.ts';

/** The panels that show a whole source, and only read it. */
const WHOLE_KINDS = ['scene3d', 'plot', 'explorer'];

/** The 3D view has an entry of its own, so a channel that it draws is opened for its values, if it has any. */
const viewerKindOf = (channel: Channel) =>
  viewersOf(channel).find(({ kind }) => !WHOLE_KINDS.includes(kind) || !hasKind(channel, 'values'))?.kind ??
  '';

/** What can be opened of a companion, for its lanes and for the palette. */
export function companionPanels(
  ownId: SourceId,
  companion: SourceInfo,
  manifest: WorldManifest | undefined,
): (CommandEntry & { run: () => void })[] {
  const viewId = viewIdOf(companion.id, ownId);
  const opening = (kind: string, params?: PanelParams) => () => sourceState(viewId).dock?.focus(kind, params);
  const channels = manifest?.observation_channels ?? [];
  return [
    ...WHOLE_KINDS.map((kind) => ({
      id: `${viewId}-${kind}`,
      title: panelKind(kind)?.title ?? kind,
      run: opening(kind),
    })),
    ...channels.slice(0, MAX_LISTED).map((channel) => ({
      id: `${viewId}-channel-${channel.id}`,
      title: `Channel ${channel.id}`,
      run: opening(viewerKindOf(channel), { channel: channel.id }),
    })),
    ...moreCommand(
      `${viewId}-more`,
      'channels',
      channels.map(({ id }) => id),
      undefined,
    ).map((more) => ({ ...more, run: opening('explorer') })),
  ];
}
