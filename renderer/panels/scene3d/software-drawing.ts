import type { WebGLRenderer } from 'three';
import { create } from 'zustand';

/** Known once a view has been drawn, since making a context only to ask would stall the window. */
export const useSoftwareDrawing = create(() => ({ isSoftware: false }));

export function noteRenderer(renderer: WebGLRenderer): void {
  const gl = renderer.getContext();
  const name = String(
    gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
  );
  useSoftwareDrawing.setState({ isSoftware: /llvmpipe|softpipe|swiftshader|basic render/i.test(name) });
}
