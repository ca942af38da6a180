import './image.css';
import { Axis3d, Download, Shrink, ZoomIn } from 'lucide-react';
import { lazy, Suspense, useRef, useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import { formatNumber } from '#shared/base/format.ts';
import { hasLens } from '#shared/codecs/kinds/lens.ts';
import { isVideo, layoutKeysOf, roleOf } from '#shared/codecs/registry.ts';
import { DEVICE_SCALE, SCREENSHOT, viewportOf } from '#shared/screen/profile.ts';
import { useIsScreenWorld } from '../../sdk/screen.ts';
import { COLOR_MAPS } from '../../ui/color-maps.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { ChannelLayout } from '../../sdk/views/ChannelLayout.tsx';
import { saveFile } from '../../ui/files.ts';
import { useSize } from '../../ui/use-size.ts';
import { ColorLegend } from './ColorLegend.tsx';
import type { DecodedImage, NumberedImage } from './decoding.ts';
import { ScreenLayer, type ShownFrame } from './ScreenLayer.tsx';
import { StillFeed } from './StillFeed.tsx';
import { useViewport } from './use-viewport.ts';
import { VideoFeed } from './VideoFeed.tsx';

const Projection = lazy(() => import('./Projection.tsx'));

const FRAME_INTERVAL_MS = 16;
const CRISP_FROM_SCALE = 3;

const numberOrNone = (value: unknown) => (typeof value === 'number' ? value : undefined);

/** Resizing a canvas makes the GPU process allocate it anew, so that is not how it is cleared. */
function paint(canvas: HTMLCanvasElement, bitmap: ImageBitmap): void {
  const { width, height } = bitmap;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext('2d');
  context?.clearRect(0, 0, width, height);
  context?.drawImage(bitmap, 0, 0);
}

export default channelViewer(function ImagePanel({ channel, params, setParams }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shown = useRef<{ seq: number; scalars: DecodedImage['scalars'] }>(undefined);
  const hovered = useRef<{ column: number; row: number }>(undefined);
  const [image, setImage] = useState({ width: 0, height: 0, min: NaN, max: NaN });
  const [hasPicture, setHasPicture] = useState(true);
  const [probe, setProbe] = useState<string>();
  const [boxRef, box] = useSize();
  const viewport = useViewport(box, image);

  const isScreen = useIsScreenWorld() && channel.id === SCREENSHOT;
  const [screenshot, setScreenshot] = useState<ShownFrame>();

  const isDepth = roleOf(channel) === 'depth';
  const isScalar = isDepth || roleOf(channel) === 'intensity';
  const layoutKeys = [
    ...layoutKeysOf(channel, isVideo(channel) ? 'video' : 'picture'),
    ...(isScreen ? [DEVICE_SCALE] : []),
  ];
  const isProjecting = params.isProjecting === true;
  const unit = isDepth ? 'm' : undefined;
  const colorMap = COLOR_MAPS.find((name) => name === params.colorMap) ?? (isDepth ? 'dusk' : 'grey');
  const range = { min: numberOrNone(params.min), max: numberOrNone(params.max) };

  const readProbe = () => {
    if (!hovered.current || !canvas.current) {
      setProbe(undefined);
      return;
    }
    const { column, row } = hovered.current;
    const value = shown.current?.scalars?.values[row * canvas.current.width + column];
    const [red, green, blue] =
      value === undefined
        ? (canvas.current.getContext('2d')?.getImageData(column, row, 1, 1).data ?? [])
        : [];
    const reading =
      value === undefined
        ? `R ${red ?? 0}  G ${green ?? 0}  B ${blue ?? 0}`
        : `${formatNumber(value)} ${unit ?? ''}`;
    // A screen's places are given as its actions give them.
    const scale = isScreen ? viewportOf(channel, canvas.current).width / canvas.current.width : 1;
    setProbe(
      `${Math.floor(column * scale)}, ${Math.floor(row * scale)}  ·  ${Number.isNaN(value) ? 'no data' : reading.trim()}`,
    );
  };
  const show = (picture?: NumberedImage, view?: FrameView) => {
    if (isScreen) setScreenshot(view && { timeNs: view.timeNs, ts_mono_ns: view.ts_mono_ns });
    setHasPicture(picture !== undefined);
    if (!picture) return;
    const { bitmap, scalars, seq } = picture;
    const next = {
      width: bitmap.width,
      height: bitmap.height,
      min: scalars?.min ?? NaN,
      max: scalars?.max ?? NaN,
    };
    if (canvas.current) paint(canvas.current, bitmap);
    bitmap.close();
    shown.current = { seq, scalars };
    setImage((known) => (JSON.stringify(known) === JSON.stringify(next) ? known : next));
    readProbe();
  };
  const feed = { channel, intervalMs: FRAME_INTERVAL_MS, onPicture: show };

  const hover = (pixel: typeof hovered.current) => {
    hovered.current = pixel;
    readProbe();
  };
  const save = () =>
    canvas.current?.toBlob((png) => png && saveFile(`${channel.id}-${shown.current?.seq ?? 0}.png`, png));
  const tools = (
    <>
      {image.width > 0 && (
        <span className="muted">
          {viewport.isFitted ? `${image.width}×${image.height}` : `${Math.round(viewport.scale * 100)}%`}
        </span>
      )}
      {isScreen && (
        <IconButton icon={ZoomIn} label="Zoom in" data-repeats onClick={() => viewport.zoomBy(1.5)} />
      )}
      {!viewport.isFitted && <IconButton icon={Shrink} label="Fit the image" onClick={viewport.reset} />}
      {(isProjecting || (channel.schema.frame !== undefined && hasLens(channel.schema))) && (
        <IconButton
          icon={Axis3d}
          label="Project points, frames and target"
          aria-pressed={isProjecting}
          onClick={() => setParams({ isProjecting: !isProjecting })}
        />
      )}
      {layoutKeys.length > 0 && <ChannelLayout channel={channel} keys={layoutKeys} />}
      <IconButton
        icon={Download}
        label="Save as PNG"
        disabled={image.width === 0 || !hasPicture}
        onClick={save}
      />
    </>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      {isVideo(channel) ? <VideoFeed {...feed} /> : <StillFeed {...feed} colorMap={colorMap} range={range} />}
      <div
        ref={boxRef}
        className="fill image-box"
        hidden={!hasPicture}
        tabIndex={0}
        role={isScreen ? 'group' : 'img'}
        aria-label={`Picture from ${channel.id}. Plus and minus zoom, and the arrow keys pan.`}
        onPointerMove={(event) => hover(viewport.track(event))}
        onPointerLeave={() => hover(undefined)}
        {...viewport.handlers}
      >
        <canvas
          ref={canvas}
          style={{
            ...viewport.placement,
            imageRendering: viewport.scale >= CRISP_FROM_SCALE ? 'pixelated' : 'auto',
          }}
        />
        {isProjecting && (
          <Suspense>
            <Projection channel={channel} box={box} placement={viewport.placement} />
          </Suspense>
        )}
        {screenshot && box.width > 0 && (
          <ScreenLayer channel={channel} frame={screenshot} picture={image} placement={viewport.placement} />
        )}
        {probe && <output className="mono image-probe">{probe}</output>}
      </div>
      {isScalar && hasPicture && (
        <ColorLegend colorMap={colorMap} unit={unit} inUse={image} range={range} onChange={setParams} />
      )}
    </ChannelFrame>
  );
});
