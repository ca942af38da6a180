/**
 * Runs in the studio's page, and from then on notes in `watched` when a new cloud was drawn, when a plot was, and
 * each long task. It sees only the browser's own interfaces.
 */
export function watchPage() {
  const watched = (globalThis.watched = { cloudsMs: [], plotsMs: [], longTasksMs: [], canvasCalls: 0 });
  const after = (prototype, name, note) => {
    const original = prototype[name];
    prototype[name] = function (...args) {
      const result = original.apply(this, args);
      watched.canvasCalls += 1;
      note(this, ...args);
      return result;
    };
  };
  let isUploaded = false;
  const webgl = WebGL2RenderingContext.prototype;
  for (const upload of ['bufferData', 'bufferSubData'])
    after(webgl, upload, (_, ...args) => (isUploaded ||= args.some((data) => data?.byteLength > 1e6)));
  after(webgl, 'clear', () => undefined);
  after(webgl, 'drawArrays', (gl, mode, _, count) => {
    if (mode !== gl.POINTS || count < 1e5 || !isUploaded) return;
    isUploaded = false;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    const timer = setInterval(() => {
      if (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED) return;
      clearInterval(timer);
      gl.deleteSync(fence);
      watched.cloudsMs.push(performance.now());
    }, 4);
  });
  after(CanvasRenderingContext2D.prototype, 'clearRect', ({ canvas }) => {
    if (canvas.closest('.plot-chart')) requestAnimationFrame(() => watched.plotsMs.push(performance.now()));
  });
  new PerformanceObserver((list) =>
    watched.longTasksMs.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({
    type: 'longtask',
  });
}
