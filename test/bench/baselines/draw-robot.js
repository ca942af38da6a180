/** Runs in a page that can import three.js: draws a moving robot as a tree of plain meshes. Returns the frame times. */
export async function drawBareRobot({ threeUrl, model, angles, width, height, antialias, seconds }) {
  const three = await import(threeUrl);
  const renderer = new three.WebGLRenderer({ antialias, alpha: true });
  renderer.setSize(width, height);
  document.body.append(renderer.domElement);
  const scene = new three.Scene().add(new three.AmbientLight(), new three.DirectionalLight());
  const placed = (object, { p_m, q }) => (
    object.position.fromArray(p_m),
    object.quaternion.fromArray(q),
    object
  );
  const links = new Map([[model.root, scene]]);
  for (const { parent, child, origin } of model.joints) {
    links.set(child, new three.Group());
    links.get(parent).add(placed(new three.Group(), origin).add(links.get(child)));
  }
  for (const { link, origin, form, color = [1, 1, 1] } of model.visuals) {
    const { vertices, normals, triangles } = model.meshes[form];
    const geometry = new three.BufferGeometry()
      .setAttribute('position', new three.BufferAttribute(vertices, 3))
      .setAttribute('normal', new three.BufferAttribute(Float32Array.from(normals), 3))
      .setIndex(new three.BufferAttribute(triangles, 1));
    const material = new three.MeshLambertMaterial({ color: new three.Color(...color) });
    links.get(link).add(placed(new three.Mesh(geometry, material), origin));
  }
  const camera = new three.PerspectiveCamera(36, width / height, 0.1, 10);
  camera.up.set(0, 0, 1);
  camera.position.set(-1.4, -0.8, 1.6);
  camera.lookAt(0, 0, 0.45);

  const [gl, times] = [renderer.getContext(), []];
  const turning = model.joints.filter(({ type }) => type === 'revolute');
  for (const endMs = performance.now() + 1000 * seconds; performance.now() < endMs;) {
    await new Promise(requestAnimationFrame);
    const startMs = performance.now();
    turning.forEach(({ child, axis }, at) =>
      links
        .get(child)
        .setRotationFromAxisAngle(new three.Vector3(...axis), angles[at] + 0.2 * Math.sin(startMs / 1000)),
    );
    renderer.render(scene, camera);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    times.push(performance.now() - startMs);
  }
  return times;
}
