import './image.css';
import { Download, Shrink } from 'lucide-react';
import { useRef, useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import type { Frame } from '#shared/awp/frames.ts';
import { formatNumber } from '#shared/base/format.ts';
import { layoutKeysOf, roleOf } from '#shared/codecs/registry.ts';
import { COLOR_MAPS } from '../../ui/color-maps.ts';
import { toProblem } from '#shared/base/problem.ts';
import { markDrawn, useFrameWatch } from '../../sdk/frames.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ChannelFrame, channelViewer } from '../../sdk/views/ChannelFrame.tsx';
import { ChannelLayout } from '../../sdk/views/ChannelLayout.tsx';
import { saveFile } from '../../ui/files.ts';
import { DELTA_REASON, FrameBytes } from '../../ui/FrameBytes.tsx';
import type { Tone } from '../../ui/messages.tsx';
import { useSize } from '../../ui/use-size.ts';
import { ColorLegend } from './ColorLegend.tsx';
import { decoder } from './decoder.ts';
import type { DecodedImage } from './decoding.ts';
import { useViewport } from './use-viewport.ts';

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
  const { id } = useSourceInfo();
  const canvas = useRef<HTMLCanvasElement>(null);
  const shown = useRef<{ seq: number; scalars: DecodedImage['scalars'] }>(undefined);
  const hovered = useRef<{ column: number; row: number }>(undefined);
  const [image, setImage] = useState({ width: 0, height: 0, min: NaN, max: NaN });
  const [undrawn, setUndrawn] = useState<{ frame: Frame; reason: string; tone?: Tone }>();
  const [probe, setProbe] = useState<string>();
  const [boxRef, box] = useSize();
  const viewport = useViewport(box, image);

  const isDepth = roleOf(channel) === 'depth';
  const isScalar = isDepth || roleOf(channel) === 'intensity';
  const layoutKeys = layoutKeysOf(channel, 'picture');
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
    setProbe(`${column}, ${row}  ·  ${Number.isNaN(value) ? 'no data' : reading.trim()}`);
  };
  const draw = async (view: FrameView) => {
    const { bitmap, scalars } = await decoder.decodeImage({
      channel,
      payload: view.frame.payload,
      colorMap,
      range,
    });
    const next = {
      width: bitmap.width,
      height: bitmap.height,
      min: scalars?.min ?? NaN,
      max: scalars?.max ?? NaN,
    };
    if (canvas.current) paint(canvas.current, bitmap);
    bitmap.close();
    shown.current = { seq: view.frame.seq, scalars };
    setImage((known) => (JSON.stringify(known) === JSON.stringify(next) ? known : next));
    setUndrawn(undefined);
    readProbe();
    markDrawn(id, view);
  };
  const show = async (view: FrameView | undefined) => {
    if (!view) return;
    const { frame } = view;
    if (view.isDelta) {
      setUndrawn({ frame, reason: DELTA_REASON });
      return;
    }
    await draw(view).catch((error: unknown) =>
      setUndrawn({ frame, reason: toProblem(error).detail ?? '', tone: 'fault' }),
    );
  };
  useFrameWatch(channel.id, FRAME_INTERVAL_MS, show, [channel.schema, colorMap, range]);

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
      {!viewport.isFitted && <IconButton icon={Shrink} label="Fit the image" onClick={viewport.reset} />}
      {layoutKeys.length > 0 && <ChannelLayout channel={channel} keys={layoutKeys} />}
      <IconButton
        icon={Download}
        label="Save as PNG"
        disabled={image.width === 0 || undrawn !== undefined}
        onClick={save}
      />
    </>
  );
  return (
    <ChannelFrame channel={channel} tools={tools}>
      {undrawn && <FrameBytes {...undrawn} />}
      <div
        ref={boxRef}
        className="fill image-box"
        hidden={undrawn !== undefined}
        tabIndex={0}
        role="img"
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
        {probe && <output className="mono image-probe">{probe}</output>}
      </div>
      {isScalar && !undrawn && (
        <ColorLegend colorMap={colorMap} unit={unit} inUse={image} range={range} onChange={setParams} />
      )}
    </ChannelFrame>
  );
});
