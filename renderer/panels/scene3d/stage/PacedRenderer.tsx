import { useFrame, useThree } from '@react-three/fiber';
import { useEffect, useState } from 'react';
import { useColorScheme } from '../../../ui/colors.ts';
import { useStage } from './use-stage.ts';

/** New data is drawn at most this often. The user's own moves, and large clouds, wait only for the GPU. */
const DATA_INTERVAL_MS = 50;

/** Keeps one frame in flight. More would queue behind a slow GPU until a GL call blocked the UI thread. */
class Pacer {
  #fence: WebGLSync | null = null;
  #drawnMs = -Infinity;

  isReady(gl: WebGL2RenderingContext, intervalMs: number): boolean {
    if (this.#fence && gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
    return performance.now() - this.#drawnMs >= intervalMs;
  }

  submitted(gl: WebGL2RenderingContext): void {
    gl.deleteSync(this.#fence);
    this.#fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.#drawnMs = performance.now();
    gl.flush();
  }
}

/** Takes drawing over from fiber, which would draw at every request. */
export function PacedRenderer() {
  const stage = useStage();
  const invalidate = useThree((state) => state.invalidate);
  const canvas = useThree((state) => state.gl.domElement);
  const size = useThree((state) => state.size);
  const dpr = useThree((state) => state.viewport.dpr);
  const scheme = useColorScheme();
  const [pacer] = useState(() => new Pacer());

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

  useFrame(({ gl: renderer, scene, camera, size: view }) => {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    if (!stage.wanted || gl.isContextLost()) return;
    const isUrgent = stage.wanted === 'now' || stage.facts.getState().isCrowded;
    if (pacer.isReady(gl, isUrgent ? 0 : DATA_INTERVAL_MS)) {
      stage.draw(view, () => renderer.render(scene, camera));
      pacer.submitted(gl);
    } else {
      invalidate();
    }
  }, 1);
  return null;
}
