/** With no GPU, Mesa is fastest for WebGL and slowest for the rest of the page. As root, Chromium has no sandbox. */
const MESA_FOR_WEBGL_ONLY = [
  '--use-angle=gl',
  '--ignore-gpu-blocklist',
  '--disable-gpu-rasterization',
  '--disable-gpu-compositing',
];

export const ELECTRON_FLAGS = process.platform === 'linux' ? ['--no-sandbox', ...MESA_FOR_WEBGL_ONLY] : [];
