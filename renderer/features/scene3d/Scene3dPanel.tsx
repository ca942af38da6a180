import './scene3d.css';
import { Box, MonitorX } from 'lucide-react';
import { Fragment, useEffect, useState } from 'react';
import { ErrorBoundary, type FallbackProps } from 'react-error-boundary';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import type { PanelProps } from '../../sdk/panel.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { useModelFiles } from '../../sdk/robot-files.ts';
import { useManifest, useSession, useSourceInfo } from '../../sdk/source.ts';
import { Empty } from '../../ui/messages.tsx';
import { frameNamedBy } from './stage/layer-kind.ts';
import { useFrameTree } from './stage/use-frame-tree.ts';
import { AddModel } from './layers/robot/RobotTools.tsx';
import { SelectionLayer } from './layers/SelectionLayer.tsx';
import { Legend, Notices, SelectedEntity, SimplifySwitch } from './Overlays.tsx';
import { readSettings } from './stage/settings.ts';
import { useSimplifying } from './software-drawing.ts';
import { Sketched } from './stage/Sketched.tsx';
import { Stage } from './stage/stage.ts';
import { StageContext, useStage } from './stage/use-stage.ts';
import { useUpAxis } from './stage/use-up-axis.ts';
import { Toolbar } from './Toolbar.tsx';
import { useMeasureTool } from './tools/use-measure-tool.tsx';
import { usePoseTool } from './tools/use-pose-tool.tsx';
import { useSelectTool } from './tools/use-select-tool.ts';
import { useCatalogue } from './use-catalogue.ts';
import { Viewport } from './Viewport.tsx';

const READING = 'Reading the model…';

/** WebGL is probed only after a failure, since making a context stalls the window on a software renderer. */
function NoWebGl({ error }: FallbackProps) {
  const gl = document.createElement('canvas').getContext('webgl2');
  gl?.getExtension('WEBGL_lose_context')?.loseContext();
  if (gl) throw error;
  return (
    <Empty icon={MonitorX} title="The 3D view needs WebGL 2">
      This computer’s graphics driver does not offer it. Every other panel works without it.
    </Empty>
  );
}

export default function Scene3dPanel(props: PanelProps) {
  const { id } = useSourceInfo();
  const [stage] = useState(() => new Stage(id));
  return (
    <ErrorBoundary FallbackComponent={NoWebGl}>
      <StageContext value={stage}>
        <View {...props} />
      </StageContext>
    </ErrorBoundary>
  );
}

function View({ params, setParams }: PanelProps) {
  const { id } = useSourceInfo();
  const stage = useStage();
  const settings = readSettings(params);
  const { channels, layers } = useCatalogue(settings.layers);
  const isReading = useModelFiles((all) => all[id]?.isReading);
  const simplified = useSimplifying();
  const envelopeFrame = useManifest()?.safety_policy.envelopes.find(({ spatial }) => spatial)?.spatial?.frame;
  const hasFrames =
    useSession()?.frameTree !== undefined ||
    channels.some((channel) => messageTypeOf(channel.schema) && hasKind(channel, 'transforms'));

  const namedFrame = channels.map(({ schema }) => frameNamedBy(schema)).find(Boolean);
  const trailFrame = layers.find(({ frame }) => frame)?.frame;
  const topicFrames = layers.flatMap(
    ({ isOn, drawsFrames, channel }) =>
      (isOn && drawsFrames && channel && messageTypeOf(channel.schema) && frameNamedBy(channel.schema)) || [],
  );
  useFrameTree(stage, settings.fixedFrame, envelopeFrame ?? namedFrame ?? trailFrame ?? 'world', [
    ...new Set(topicFrames),
  ]);
  useWatch('ages', { on: 'anything', intervalMs: 250 }, async (cursor) => {
    const stats = await query(id, 'channels', {}, cursor);
    stage.report({ agesNs: Object.fromEntries(stats.map(({ channel, ageNs }) => [channel, ageNs])) });
  });
  const { followedFrame, isTopView } = settings;
  const [up] = useUpAxis();
  useEffect(() => stage.setUp(up), [stage, up]);
  useEffect(() => stage.follow(followedFrame), [stage, followedFrame]);
  useEffect(() => {
    stage.rig.setView(isTopView ? 'top' : 'orbit');
    stage.fit();
  }, [stage, isTopView]);

  const [isMeasuring, setMeasuring] = useState(false);
  const selectTool = useSelectTool();
  const measureTool = useMeasureTool(isMeasuring, () => setMeasuring(false));
  const tool = usePoseTool() ?? (isMeasuring ? measureTool : selectTool);

  const isSpatial =
    hasFrames || envelopeFrame !== undefined || layers.some((layer) => layer.channel ?? layer.isSpatial);
  const drawn = simplified.isOn ? layers.filter(({ isHeavy }) => !isHeavy) : layers;
  const isOn = (key: string) => drawn.some((layer) => layer.key === key && layer.isOn);
  if (!isSpatial)
    return (
      <Empty
        icon={Box}
        title={isReading ? READING : 'Nothing here has a place in space'}
        action={<AddModel />}
      >
        This view draws robots, frames, point clouds, scene graphs, envelopes and positions in metres.
      </Empty>
    );
  return (
    <div className="panel">
      <Toolbar {...{ layers, settings, setParams, isMeasuring }} onMeasuring={setMeasuring} />
      <div className="fill scene">
        <Viewport tool={tool} isFlat={simplified.isOn}>
          {drawn.map(
            (layer) => layer.isOn && <Fragment key={layer.key}>{layer.render?.(settings, isOn)}</Fragment>,
          )}
          <SelectionLayer />
          {tool.painter && <Sketched name="Pointer" painter={tool.painter} />}
        </Viewport>
        <div className="scene-overlays">
          <Notices layers={drawn} hint={isReading ? READING : tool.hint} />
          {tool === selectTool && <SelectedEntity layers={layers} />}
          <Legend colorBy={settings.colorBy} hasGrid={isOn('grid')}>
            {simplified.isOffered && <SimplifySwitch isOn={simplified.isOn} onToggle={simplified.toggle} />}
          </Legend>
        </div>
      </div>
    </div>
  );
}
