/** Runs in an empty page: uploads and draws a changing cloud with bare WebGL, and returns the mean frame time. */
export async function drawBareCloud({ points, width, height, antialias, seconds }) {
  const canvas = document.body.appendChild(
    Object.assign(document.createElement('canvas'), { width, height }),
  );
  const gl = canvas.getContext('webgl2', { antialias });
  const program = gl.createProgram();
  const sources = {
    [gl.VERTEX_SHADER]: `attribute vec3 p; varying float z;
      void main() { z = p.z; gl_Position = vec4((p.x + p.y) / 26.0, (p.y - p.x) / 40.0 + p.z / 12.0, 0.0, 1.0); gl_PointSize = 2.0; }`,
    [gl.FRAGMENT_SHADER]:
      'precision mediump float; varying float z; void main() { gl_FragColor = vec4(z / 3.0, 0.4, 0.8, 1.0); }',
  };
  for (const [kind, source] of Object.entries(sources)) {
    const shader = gl.createShader(Number(kind));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, 12 * points, gl.DYNAMIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);

  const side = Math.ceil(Math.sqrt(points));
  const clouds = [0, 1].map((phase) =>
    Float32Array.from({ length: 3 * points }, (_, at) => {
      const point = Math.floor(at / 3);
      const [x, y] = [(20 * (point % side)) / side - 10, (20 * Math.floor(point / side)) / side - 10];
      return [x, y, 1.5 + Math.sin(x / 2 + phase) + 0.5 * Math.cos(y / 1.5 - phase)][at % 3];
    }),
  );
  const draw = async (frame) => {
    await new Promise(requestAnimationFrame);
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, clouds[frame % 2]);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.drawArrays(gl.POINTS, 0, points);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  };
  for (const frame of [0, 1]) await draw(frame);
  const startMs = performance.now();
  let frames = 0;
  while (performance.now() - startMs < 1000 * seconds) await draw(frames++);
  canvas.remove();
  return (performance.now() - startMs) / frames;
}
