import { expect, test } from 'vitest';
import { readMesh } from './mesh.ts';
import { sceneGraph } from './scene-graph.ts';

const WEDGE = { vertices: [1, 0, 0, 3, 0, 0, 1, 4, 1], triangles: [0, 1, 2] };
const base64 = (numbers) => Buffer.from(numbers.buffer).toString('base64');

test('a mesh is the same as lists and as base64', () => {
  const packed = {
    vertices: base64(Float32Array.from(WEDGE.vertices)),
    triangles: base64(Uint32Array.from(WEDGE.triangles)),
  };
  expect(readMesh(packed)).toEqual(readMesh(WEDGE));
  expect(readMesh(packed)).toMatchObject({ centre: [2, 2, 0.5], size: [2, 4, 1] });
});

test.for([
  { triangles: [0, 1, 3] },
  { triangles: [0, 1, -1] },
  { triangles: [0, 1] },
  { triangles: [] },
  { vertices: 'not base64!' },
  { vertices: 'AAAA' },
  { vertices: WEDGE.vertices.with(0, 1e99) },
  { vertices: WEDGE.vertices.with(0, null) },
])('%j is no mesh', (fault) => {
  expect(readMesh({ ...WEDGE, ...fault })).toBeUndefined();
});

test('entities share a declared mesh, and have its size unless they give one', () => {
  const decode = sceneGraph.decoder({
    id: 'scene',
    encoding: 'text/event+json',
    schema: { meshes: { wedge: WEDGE } },
  });
  const entities = [
    { id: 'a', shape: 'mesh', mesh: 'wedge' },
    { id: 'b', shape: 'mesh', mesh: 'wedge', size_m: [1, 1, 1] },
    { id: 'c', shape: 'mesh', mesh: 'constructor' },
    { id: 'd', shape: 'torus' },
  ];
  const [a, b, c, d] = decode(Buffer.from(JSON.stringify({ entities }))).entities.values();
  expect([a.size_m, b.size_m]).toEqual([
    [2, 4, 1],
    [1, 1, 1],
  ]);
  expect(b.mesh).toBe(a.mesh);
  expect([c.mesh, d.shape]).toEqual([undefined, undefined]);
});
