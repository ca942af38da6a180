import { use, useEffect, useState, type ReactNode } from 'react';
import type { TimePair } from '#shared/model/comparison.ts';
import type { SourceInfo } from '#shared/api/engine.ts';
import { formatTime } from '#shared/base/format.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { timeInB } from '#shared/model/linked-time.ts';
import { goLive, seek } from '../../sdk/cursor.ts';
import { useMomentSync } from '../../sdk/moment.ts';
import { PanelVisibleContext } from '../../sdk/panel.ts';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { SourceContext, useManifest, useSource } from '../../sdk/source.ts';
import { Select } from '../../ui/inputs.tsx';

function Pane({ title, channel, children }: { title: string; channel: string; children?: ReactNode }) {
  const atNs = useSource(({ moment }) => moment?.atNs);
  const tick = useSource(({ moment }) => moment?.tick);
  const hasManifest = useManifest() !== undefined;
  return (
    <section className="panel compare-pane" aria-label={`In ${title}`}>
      <header className="toolbar">
        <strong>{title}</strong>
        <span className="grow muted clip">{tick === undefined ? formatTime(atNs ?? 0) : `tick ${tick}`}</span>
        {children}
      </header>
      <div className="fill">
        <div className="panel" key={channel}>
          {hasManifest && <EmbeddedViewer channel={channel} />}
        </div>
      </div>
    </section>
  );
}

function OtherPane({ channel }: { channel: string }) {
  useMomentSync();
  return <Pane title="B" channel={channel} />;
}

interface LinkedViewersProps {
  other: SourceInfo;
  anchors: TimePair[];
  /** Two moments that the user has picked, which stand in for the anchors while the cursor is on the first. */
  exact: TimePair | undefined;
  preferred: string | undefined;
}

/** One channel in both runs. B's cursor follows A's for as long as this is in view. */
export function LinkedViewers({ other, anchors, exact, preferred }: LinkedViewersProps) {
  const { observation_channels = [], command_channels = [] } = useManifest() ?? {};
  const declared = [...observation_channels, ...command_channels];
  const cursor = useSource((state) => state.cursor);
  const isVisible = use(PanelVisibleContext);
  const [chosen, choose] = useState(preferred);
  const [camera] = usePictureChannels();
  const channel = chosen ?? (camera ?? declared[0])?.id ?? '';

  const [otherId, isOtherLive] = [other.id, !other.file];
  const linked = cursor === 'live' ? cursor : cursor === exact?.[0] ? exact[1] : timeInB(anchors, cursor);
  useEffect(() => {
    if (!isVisible) return;
    if (linked === 'live') goLive(otherId);
    else seek(otherId, linked);
  }, [isVisible, otherId, linked]);
  // A world that goes on must not be left in its past, where nothing can be started.
  useEffect(
    () => (isVisible && isOtherLive ? () => goLive(otherId) : undefined),
    [isVisible, isOtherLive, otherId],
  );

  return (
    <>
      <Pane title="A" channel={channel}>
        <Select
          label="Channel to compare"
          value={channel}
          options={declared.map(({ id }) => id)}
          onChange={choose}
        />
      </Pane>
      <SourceContext value={other}>
        <OtherPane channel={channel} />
      </SourceContext>
    </>
  );
}
