// What is shown over the canvas.
import { Clock } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatDuration, formatNumber } from '#shared/base/format.ts';
import { hasKind, tryDecode } from '#shared/codecs/registry.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { NO_TRANSFORM } from '#shared/model/placed-frames.ts';
import { signed } from '#shared/model/up-axis.ts';
import { useChannel, useFrame } from '../../sdk/frames.ts';
import { useSession, useSource } from '../../sdk/source.ts';
import { useColorScheme } from '../../ui/colors.ts';
import { EntityCard } from '../../sdk/views/EntityCard.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { EndedBadge } from '../../sdk/views/EndedBadge.tsx';
import { Badge, Note } from '../../ui/messages.tsx';
import { rampGradient } from './layers/cloud/cloud-material.ts';
import { sharedIntensities, sharedRange } from './layers/cloud/CloudLayer.tsx';
import type { LayerEntry } from './stage/layer-kind.ts';
import type { Range } from './stage/stage.ts';
import { useStageFact, useStaleAgeNs } from './stage/use-stage.ts';

const MAX_WARNINGS = 4;
const CARD_INTERVAL_MS = 250;

const channelsDrawn = (layers: LayerEntry[]) =>
  layers.flatMap(({ isOn, drawsFrames, channel }) => (isOn && drawsFrames && channel) || []);

function StaleBadge({ channelId }: { channelId: string }) {
  const ageNs = useStaleAgeNs(useChannel(channelId));
  if (ageNs === undefined) return null;
  return (
    <Badge tone="warn" icon={Clock}>
      {channelId} · {formatDuration(ageNs)} old
    </Badge>
  );
}

/** The active tool's hint, what cannot be drawn and why, and what is old. */
export function Notices({ layers, hint }: { layers: LayerEntry[]; hint: ReactNode }) {
  const all = useStageFact((facts) => facts.warnings);
  // A session that did not take the transforms leaves every moving frame unplaced, which is said once, and quietly.
  const lacksTransforms = useSession()?.channels.every(({ channel }) => channel !== TF_CHANNEL);
  const warnings = lacksTransforms ? all.filter((warning) => !warning.endsWith(NO_TRANSFORM)) : all;
  const channels = new Set([TF_CHANNEL, ...channelsDrawn(layers).map(({ id }) => id)]);
  return (
    <div className="scene-notices">
      {hint && (
        <div className="scene-hint" role="status">
          {hint}
        </div>
      )}
      {warnings.length > 0 && (
        <Note tone="warn">
          {warnings.slice(0, MAX_WARNINGS).map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
          {warnings.length > MAX_WARNINGS && (
            <p className="muted">And {warnings.length - MAX_WARNINGS} more.</p>
          )}
        </Note>
      )}
      <div className="scene-ages">
        <EndedBadge />
        {warnings.length < all.length && (
          <Badge title={all.filter((warning) => !warnings.includes(warning)).join('\n')}>
            No {TF_CHANNEL}: moving frames are not drawn
          </Badge>
        )}
        {[...channels].map((channelId) => (
          <StaleBadge key={channelId} channelId={channelId} />
        ))}
      </div>
    </div>
  );
}

function CardFrom({ channel, entityId }: { channel: Channel; entityId: string }) {
  const view = useFrame(channel.id, CARD_INTERVAL_MS);
  const graph = useMemo(() => view && tryDecode(channel, 'scene', view.frame.payload), [channel, view]);
  const entity = graph?.entities.get(entityId);
  return graph && entity && <EntityCard className="floating scene-card" entity={entity} graph={graph} />;
}

export function SelectedEntity({ layers }: { layers: LayerEntry[] }) {
  const entityId = useSource(({ selectedEntity }) => selectedEntity);
  if (entityId === undefined) return null;
  return channelsDrawn(layers)
    .filter((channel) => hasKind(channel, 'scene'))
    .map((channel) => <CardFrom key={channel.id} channel={channel} entityId={entityId} />);
}

export function SimplifySwitch({ isOn, onToggle }: { isOn: boolean; onToggle: () => void }) {
  return (
    <span
      className="scene-simplify"
      title="This computer draws 3D without a graphics card, which in full can stall the window and stop the drive. Simplified, it has no point clouds."
    >
      <Checkbox checked={isOn} onChange={onToggle}>
        Simplified for driving
      </Checkbox>
    </span>
  );
}

function Ramp({ name, range, unit = '' }: { name: string; range: Range; unit?: string }) {
  const scheme = useColorScheme();
  return (
    <span className="row">
      {name} {formatNumber(range[0])}
      <span className="scene-ramp" style={{ background: rampGradient(scheme) }} />
      {formatNumber(range[1])} {unit}
    </span>
  );
}

export function Legend({
  colorBy,
  hasGrid,
  children,
}: {
  colorBy: string;
  hasGrid: boolean;
  children: ReactNode;
}) {
  const range = useStageFact(useShallow(sharedRange));
  const intensities = useStageFact(useShallow(sharedIntensities));
  const gridStepM = useStageFact((facts) => facts.gridStepM);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const up = useStageFact((facts) => facts.up);
  return (
    <div className="scene-legend row muted">
      <span className="clip">
        {fixedFrame}
        {up !== 'z' && ` · ${signed(up)} up`}
        {hasGrid && gridStepM !== undefined && ` · grid ${formatNumber(gridStepM)} m`}
      </span>
      {range && <Ramp name={colorBy === 'own' ? 'height' : colorBy} range={range} unit="m" />}
      {intensities && <Ramp name="intensity" range={intensities} />}
      {children}
    </div>
  );
}
