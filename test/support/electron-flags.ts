/** With no GPU, Mesa is fastest for WebGL and slowest for the rest of the page. As root, Chromium has no sandbox. */
const MESA_FOR_WEBGL_ONLY = [
  '--use-angle=gl',
  '--ignore-gpu-blocklist',
  '--disable-gpu-rasterization',
  '--disable-gpu-compositing',
];

export const ELECTRON_FLAGS = process.platform === 'linux' ? ['--no-sandbox', ...MESA_FOR_WEBGL_ONLY] : [];

/** WebGL in software is costly, so it is there only for tests that look at the 3D view. */
export const NO_WEBGL = ['--disable-gpu', '--disable-software-rasterizer'];

/** The same for one page, in which this runs. */
export function denyWebGl() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind === 'webgl2' ? null : getContext.call(this, kind, ...rest);
  };
}
