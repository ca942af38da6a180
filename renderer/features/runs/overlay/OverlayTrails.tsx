import { Maximize } from 'lucide-react';
import { useEffect, useMemo, useReducer, useRef, useState, type MouseEvent } from 'react';
import { formatCount, formatNumber } from '#shared/base/format.ts';
import type { UpAxis } from '#shared/model/up-axis.ts';
import { IconButton } from '../../../ui/Button.tsx';
import { CameraRig } from '../../../ui/camera/camera-rig.ts';
import { useColorScheme } from '../../../ui/colors.ts';
import { Checkbox, Segmented } from '../../../ui/inputs.tsx';
import { useSize } from '../../../ui/use-size.ts';
import { pointedAt, timeExtentOf, type LinesProps, type Stroke } from './lines.ts';
import { TrailScene } from './trail-scene.ts';

const VIEWS = [
  { value: 'orbit', label: '3D' },
  { value: 'top', label: 'Top' },
] as const;
const SLIDER_STEPS = 200;
/** A press that moves further than this turns the camera, and opens no run. */
const CLICK_PX = 4;

function paint(
  canvas: HTMLCanvasElement,
  rig: CameraRig,
  scene: TrailScene,
  size: { width: number; height: number },
  atS: number,
  bold: string | undefined,
) {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context || size.height === 0) return [];
  Object.assign(canvas, { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  rig.camera.aspect = size.width / size.height;
  rig.aim(scene.box, scene.box.clone().expandByScalar(2 * scene.step), undefined);
  return scene.draw(context, rig.camera, size, atS, bold);
}

export function OverlayTrails({ lines, up, bold, onPoint, onPick }: LinesProps & { up: UpAxis }) {
  const [sized, size] = useSize();
  const scheme = useColorScheme();
  const [moves, noteMove] = useReducer((count: number) => count + 1, 0);
  const [rig] = useState(() => new CameraRig(noteMove));
  const [view, setView] = useState<'orbit' | 'top'>('orbit');
  const [sharesOrigin, setSharesOrigin] = useState(false);
  const [slid, setSlid] = useState(SLIDER_STEPS);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = useRef({ strokes: [] as Stroke[], pressX: 0, pressY: 0 });
  const scene = useMemo(() => new TrailScene(lines, up, sharesOrigin), [lines, up, sharesOrigin]);
  const [fromS = 0, toS = 0] = useMemo(() => timeExtentOf(lines) ?? [], [lines]);
  const atS = fromS + ((toS - fromS) * slid) / SLIDER_STEPS;

  useEffect(() => (canvas.current ? rig.attach(canvas.current) : undefined), [rig]);
  useEffect(() => rig.fit(), [rig, scene]);
  useEffect(() => {
    if (canvas.current) drawn.current.strokes = paint(canvas.current, rig, scene, size, atS, bold);
  }, [rig, scene, size, atS, bold, scheme, moves]);

  const pointed = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent) =>
    pointedAt(drawn.current.strokes, offsetX, offsetY);
  function pick(event: MouseEvent): void {
    const { pressX, pressY } = drawn.current;
    const found = Math.hypot(event.clientX - pressX, event.clientY - pressY) < CLICK_PX && pointed(event);
    if (found) onPick(found);
  }
  function look(next: typeof view): void {
    setView(next);
    rig.setView(next);
    noteMove();
  }
  return (
    <div className="fill run-trails">
      <div ref={sized} className="fill run-canvas">
        <canvas
          ref={canvas}
          tabIndex={0}
          role="img"
          aria-label={`The trails of ${formatCount(lines.length, 'run')}. The arrow keys move the camera.`}
          onPointerDown={({ clientX, clientY }) =>
            Object.assign(drawn.current, { pressX: clientX, pressY: clientY })
          }
          onPointerMove={(event) => onPoint(event.buttons === 0 ? pointed(event) : undefined)}
          onPointerLeave={() => onPoint(undefined)}
          onClick={pick}
        />
      </div>
      <div className="stack">
        <div className="row">
          <Segmented label="View" options={VIEWS} value={view} onChange={look} />
          <IconButton icon={Maximize} label="Fit all" onClick={() => look(view)} />
        </div>
        <Checkbox checked={sharesOrigin} onChange={setSharesOrigin}>
          From one point
        </Checkbox>
        <label className="labelled">
          <span className="muted">The dots are at {formatNumber(Number(atS.toFixed(3)))} s</span>
          <input
            type="range"
            max={SLIDER_STEPS}
            value={slid}
            onChange={({ target }) => setSlid(target.valueAsNumber)}
          />
        </label>
      </div>
    </div>
  );
}
