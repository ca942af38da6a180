import { useState } from 'react';
import type { WebGLRenderer } from 'three';
import { create } from 'zustand';
import { useDrivingView } from '../../sdk/driving-view.ts';

/** Known once a view has been drawn, since making a context only to ask would stall the window. */
export const useSoftwareDrawing = create(() => ({ isSoftware: false }));

export function noteRenderer(renderer: WebGLRenderer): void {
  const gl = renderer.getContext();
  const name = String(
    gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
  );
  useSoftwareDrawing.setState({ isSoftware: /llvmpipe|softpipe|swiftshader|basic render/i.test(name) });
}

/** WebGL in software can stall the window for long enough to stop a drive, so beside one the view is simplified. */
export function useSimplifying() {
  const isSoftware = useSoftwareDrawing((drawing) => drawing.isSoftware);
  const isOffered = useDrivingView(({ shownFor }) => shownFor !== undefined) && isSoftware;
  const [isDeclined, setDeclined] = useState(false);
  return { isOffered, isOn: isOffered && !isDeclined, toggle: () => setDeclined(!isDeclined) };
}
