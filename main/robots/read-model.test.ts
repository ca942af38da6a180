import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { linkPoses } from '#shared/robots/kinematics.ts';
import { ROOT } from '#test/support/environment.ts';
import { armUrdf, BEAM_STL, writeArm, writeTree } from '#test/support/two-link-arm.ts';
import { packModel, unpackModel } from '../recording/model-file.ts';
import { readModel } from './read-model.ts';

const near = (values) => values.map((value) => expect.closeTo(value, 5));
const placeOf = (poses, link) => poses.get(link).elements.slice(12, 15);
const meshOf = ({ visuals, meshes }, link) => {
  const { form, color } = visuals.find((visual) => visual.link === link);
  return { size: meshes[form].size, color };
};
const refusal = (path) => readModel([path]).catch(({ problem }) => problem.detail);

/** One triangle that is 1 along x, 2 along y and 3 along z, in each format. */
const CORNERS = [1, 0, 0, 0, 2, 0, 0, 0, 3];
const TRIANGLE = Buffer.from(Float32Array.from(CORNERS).buffer);
const gltf = (uri) =>
  JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ name: 'arm.hand', mesh: 0, translation: [0, 5, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [0, 0, 1, 1], baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: 'http://127.0.0.1:1/texture.png' }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [1, 2, 3] },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri, byteLength: 36 }],
  });
const DAE = `<COLLADA version="1.4.1"><asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">${CORNERS.join(' ')}</float_array>
<technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>`;

it('poses links by revolute, prismatic and mimic joints, and rests a joint within its limits', async () => {
  const model = await readModel([writeArm()]);
  const poses = linkPoses(
    model,
    new Map(Object.entries({ arm_shoulder: Math.PI / 2, arm_elbow: -Math.PI / 2, grip: 0.05 })),
  );
  expect([placeOf(poses, 'finger'), placeOf(poses, 'thumb')]).toEqual([
    near([1, 1.05, 0.2]),
    near([1, 0.95, 0.2]),
  ]);
  expect(placeOf(linkPoses(model, new Map()), 'finger')).toEqual(near([2, 0.01, 0.2]));
  expect([model.problems, meshOf(model, 'upper')]).toEqual([
    [],
    { size: [1000, 200, 200], color: [0, 1, 0] },
  ]);
});

it.each([
  ['m.DAE', { 'm.DAE': DAE }, [0.5, 1, 1.5], [0, 1, 0]],
  [
    'm.obj',
    {
      'm.obj': 'mtllib m.mtl\r\nv 1 0 0\r\nv 0 2 0\r\nv 0 0 3\r\nusemtl a\r\nf 1 2 3',
      'm.mtl': 'newmtl a\nKd 1 0 0\nmap_Kd a.png',
    },
    [1, 2, 3],
    [1, 0, 0],
  ],
  ['m.gltf', { 'm.gltf': gltf('my%20data.bin'), 'my data.bin': TRIANGLE }, [1, 3, 2], [0, 0, 1]],
  [
    'm.stl',
    {
      'm.stl':
        'solid a\nfacet normal 0 0 1\nouter loop\nvertex 1 0 0\nvertex 0 2 0\nvertex 0 0 3\nendloop\nendfacet\nendsolid a\n',
    },
    [1, 2, 3],
    [0, 1, 0],
  ],
])('reads the mesh %s in its own unit and colour, and fetches nothing', async (name, files, size, color) => {
  const fetched = vi.spyOn(globalThis, 'fetch');
  const model = await readModel([writeTree({ 'arm.urdf': `\uFEFF${armUrdf(name)}`, ...files })]);
  expect([model.problems, meshOf(model, 'upper')]).toEqual([[], { size: near(size), color: near(color) }]);
  expect(fetched).not.toHaveBeenCalled();
  fetched.mockRestore();
});

it('takes a glTF’s named nodes for links, with z up', async () => {
  const model = await readModel([
    writeTree({ 'hand.gltf': gltf(`data:application/octet-stream;base64,${TRIANGLE.toString('base64')}`) }),
  ]);
  expect(placeOf(linkPoses(model, new Map()), 'arm.hand')).toEqual(near([0, 0, 5]));
  expect(meshOf(model, 'arm.hand').size).toEqual(near([1, 3, 2]));
});

it('expands a xacro’s includes, macros, arguments and expressions', async () => {
  const xacro = (body) => `<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">${body}</robot>`;
  const model = await readModel([
    writeTree({
      'arm/a/b/arm.urdf.xacro': xacro(
        '<xacro:arg name="reach" default="2"/><xacro:include filename="$(find arm)/parts.xacro"/><link name="base"/><xacro:part name="hand" x="$(arg reach)"/>',
      ),
      'arm/parts.xacro': xacro(`<xacro:macro name="part" params="name x">
        <link name="\${name}"><visual><geometry><mesh filename="file://$(find arm)/meshes/beam.stl"/></geometry></visual></link>
        <joint name="to_\${name}" type="fixed"><parent link="base"/><child link="\${name}"/><origin xyz="\${x / 4} 0 \${cos(pi)}"/></joint></xacro:macro>`),
      'arm/meshes/beam.stl': BEAM_STL,
      'arm/package.xml': '<package/>',
    }),
  ]);
  expect([model.problems, placeOf(linkPoses(model, new Map()), 'hand')]).toEqual([[], near([0.5, 0, -1])]);
});

it('reads only from the folders that were given, and a mesh that is missing costs only its link', async () => {
  const secret = writeTree({ 'secret.stl': BEAM_STL, 'secret.bin': TRIANGLE });
  const problemOf = async (mesh, files = {}, prepare = undefined) => {
    const path = writeTree({ 'arm.urdf': armUrdf(mesh), ...files });
    prepare?.(dirname(path));
    const { problems, visuals } = await readModel([path]);
    expect(visuals.map(({ link }) => link)).toEqual(['base', 'fore']);
    return problems.join();
  };
  const upwards = join('..', dirname(secret).split('/').at(-1), 'secret.stl');
  for (const mesh of [secret, `file://${secret}`, upwards, `package://arm/${upwards}`])
    expect(await problemOf(mesh)).toBe(
      `The mesh of “upper” is missing: ${mesh} is not in the folders that were given.`,
    );
  expect(await problemOf('http://127.0.0.1:1/a.stl')).toContain('is on the network');
  expect(await problemOf('a.stl', {}, (folder) => symlinkSync(secret, join(folder, 'a.stl')))).toContain(
    'is a link out of',
  );
  expect(await problemOf('a.gltf', { 'a.gltf': gltf(join(dirname(secret), 'secret.bin')) })).toContain(
    'secret.bin, which is not in',
  );
  expect(await problemOf('a.stl', { 'a.stl': Buffer.from(BEAM_STL).fill(0xff, 80, 84) })).toContain(
    'is cut short',
  );
  expect((await readModel([writeTree({ 'arm.urdf': armUrdf(secret) }), dirname(secret)])).problems).toEqual(
    [],
  );
  expect((await readModel([dirname(secret)], armUrdf('package://arm/secret.stl'))).problems).toEqual([]);
});

it('names what makes a file no robot', async () => {
  const refused = (text) => refusal(writeTree({ 'arm.urdf': text }));
  expect(await refused('<html/>')).toContain('no <robot>');
  expect(await refused(armUrdf().replace('xyz="1 0 0"', 'xyz="1,0 0 0"'))).toContain(
    '“arm_elbow” cannot be read: its origin xyz is “1,0 0 0”',
  );
  expect(await refused(armUrdf().replace('<child link="thumb"/>', '<child link="base"/>'))).toContain('loop');
  expect(await refused(armUrdf().replace('<link name="thumb"/>', ''))).toContain(
    '“mirror” names a link that is not defined',
  );
  expect(await refused(`<robot>${'<link name="a"/>'.repeat(1001)}</robot>`)).toContain(
    'limit of 1,000 links',
  );
  expect(await refused('<robot><xacro:include filename="/etc/hostname"/></robot>')).toContain(
    '/etc/hostname, which is not in the folders',
  );
});

it('opens the stored sample as the model that it was made of, and refuses one that is damaged', async () => {
  const model = await readModel([writeArm()]);
  expect(unpackModel(readFileSync(join(ROOT, 'test/formats/arm-v1.model')))).toEqual(
    unpackModel(packModel(model)),
  );
  expect(unpackModel(packModel(model)).meshes).toEqual(model.meshes);
  model.meshes[0].triangles[0] = 1e6;
  expect(() => unpackModel(packModel(model))).toThrow('cannot be read');
});
