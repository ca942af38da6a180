import { useFrame, useThree } from '@react-three/fiber';
import { useEffect, useRef, useState } from 'react';
import { useColorScheme } from '../../../ui/colors.ts';
import type { Stage } from './stage.ts';
import { useStage } from './use-stage.ts';

/** New data is drawn at most this often. The user's own moves, and large clouds, wait only for the GPU. */
const DATA_INTERVAL_MS = 50;
/** Among large clouds, a lesser change waits this long to be drawn with the next one. */
const CROWDED_REST_MS = 250;

/** A flat drawing is for driving, which needs the window's time more. */
const FLAT_INTERVAL_MS = 100;

/** Keeps one frame in flight. More would queue behind a slow GPU until a GL call blocked the UI thread. */
class Pacer {
  #fence: WebGLSync | null = null;
  #drawnMs = -Infinity;
  #idleSinceMs: number | undefined;

  isReady(gl: WebGL2RenderingContext, stage: Stage): boolean {
    if (this.#fence && gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
    const nowMs = performance.now();
    this.#idleSinceMs ??= nowMs;
    if (stage.wanted === 'now') return true;
    return stage.facts.getState().isCrowded
      ? stage.isAwaited || nowMs - this.#idleSinceMs >= CROWDED_REST_MS
      : nowMs - this.#drawnMs >= DATA_INTERVAL_MS;
  }

  submitted(gl: WebGL2RenderingContext): void {
    gl.deleteSync(this.#fence);
    this.#fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.#drawnMs = performance.now();
    this.#idleSinceMs = undefined;
    gl.flush();
  }
}

function useRedraws(stage: Stage): void {
  const invalidate = useThree((state) => state.invalidate);
  const canvas = useThree((state) => state.gl.domElement);
  const size = useThree((state) => state.size);
  const dpr = useThree((state) => state.viewport.dpr);
  const scheme = useColorScheme();

  useEffect(() => {
    const redraw = () => stage.redraw('now');
    stage.onRedraw(invalidate);
    canvas.addEventListener('webglcontextrestored', redraw);
    return () => {
      stage.onRedraw(undefined);
      canvas.removeEventListener('webglcontextrestored', redraw);
    };
  }, [stage, invalidate, canvas]);
  useEffect(() => stage.change({ scheme }), [stage, scheme]);
  useEffect(() => stage.redraw('now'), [stage, size, dpr]);
}

/** Takes drawing over from fiber, which would draw at every request. */
export function PacedRenderer() {
  const stage = useStage();
  const [pacer] = useState(() => new Pacer());
  useRedraws(stage);

  useFrame(({ gl: renderer, scene, camera, size, invalidate }) => {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    if (!stage.wanted || gl.isContextLost()) return;
    const isReady = pacer.isReady(gl, stage);
    // The picture is behind the rest of the page until it has been drawn.
    renderer.domElement.setAttribute('aria-busy', String(!isReady));
    if (isReady) {
      stage.draw(size, () => renderer.render(scene, camera));
      pacer.submitted(gl);
    } else {
      invalidate();
    }
  }, 1);
  return null;
}

/** The same for a flat canvas, which has no GPU to wait for. */
export function PacedFlatRenderer() {
  const stage = useStage();
  const drawnMs = useRef(-Infinity);
  useRedraws(stage);

  useFrame(({ gl: renderer, scene, camera, size, invalidate }) => {
    if (!stage.wanted) return;
    if (stage.wanted === 'now' || performance.now() - drawnMs.current >= FLAT_INTERVAL_MS) {
      stage.draw(size, () => renderer.render(scene, camera));
      drawnMs.current = performance.now();
    } else {
      invalidate();
    }
  }, 1);
  return null;
}
