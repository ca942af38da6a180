// What the features are tried on. Each is made once, when it is first asked for.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { writeAuditLog } from '../../bench/load/audit-log.js';
import { writeEpisodes } from '../../bench/load/many-episodes.ts';
import { serveBuckets } from '../../support/buckets.ts';
import { ROOT } from '../../support/environment.ts';
import { writeBag, writeFoxgloveFiles } from '../../support/foreign-files.ts';
import { scratchFolder } from '../../support/processes.ts';
import { BEAM_STL, writeTree } from '../../support/two-link-arm.ts';
import { numberedVideo } from '../../support/video.ts';
import { writeVideoRecording } from '../video-recording.ts';

/** Without it, only the features that are cheap and need no other program are run, and only in the packaged app. */
export const TRIES_EVERY_FEATURE = process.env.EVERY_FEATURE === '1';

export const newPath = (name) => join(scratchFolder(), name);
export const stored = (name) => join(ROOT, 'test/formats', name);
export const VIDEO_FRAMES = 24;

export const IN_BUCKET = 's3://runs/day/run.mcap';

/** The variables that lead to an S3 server with a recording at `IN_BUCKET`, where every feature is tried. */
export async function bucketVariables(later) {
  if (!TRIES_EVERY_FEATURE) return {};
  const root = scratchFolder();
  cpSync(stored('recording-v2.mcap'), join(root, IN_BUCKET.slice('s3://'.length)));
  return (await serveBuckets(root, later)).env;
}

function lazy(make) {
  let made;
  return () => (made ??= make());
}

const xacro = (body) => `<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">${body}</robot>`;
const CORNERS = [1, 0, 0, 0, 2, 0, 0, 0, 3];
const MESHES = {
  'beam.stl': BEAM_STL,
  'm.obj': 'v 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 2 3',
  'm.dae': `<COLLADA version="1.4.1"><asset/><library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array id="a" count="9">${CORNERS.join(' ')}</float_array>
    <technique_common><accessor source="#a" count="3" stride="3"/></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>`,
  'm.gltf': JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [1, 2, 3] },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: 'm.bin', byteLength: 36 }],
  }),
};
export const MESH_COUNT = Object.keys(MESHES).length;

export const samples = {
  /** A xacro with a mesh in each format. */
  robot: lazy(() =>
    writeTree({
      'arm/arm.urdf.xacro': xacro(`
        <xacro:macro name="shape" params="file"><visual><geometry><mesh filename="\${file}"/></geometry></visual></xacro:macro>
        <link name="base">${Object.keys(MESHES)
          .map((name) => `<xacro:shape file="${name}"/>`)
          .join('')}</link>`),
      'arm/m.bin': Buffer.from(Float32Array.from(CORNERS).buffer),
      ...Object.fromEntries(Object.entries(MESHES).map(([name, content]) => [`arm/${name}`, content])),
    }),
  ),
  bag: lazy(writeBag),
  /** Protobuf, in each compression. */
  foxglove: lazy(() => writeFoxgloveFiles(['lz4', 'zstd'], numberedVideo('h264'))),
  video: lazy(async () => {
    const packets = numberedVideo('h264', { frames: VIDEO_FRAMES });
    return (await writeVideoRecording([{ id: 'camera', modality: 'x-test.h264', packets }], 4e7)).file;
  }),
  /** One episode, with a camera. */
  demonstration: lazy(
    async () => (await writeEpisodes(scratchFolder(), ['success'], { frames: 30, size: '160x120' })).file,
  ),
  /** Large enough for a worker of its own. */
  largeLog: lazy(() => {
    const path = newPath('audit.jsonl');
    writeAuditLog(path, { bytes: 9e6 });
    return path;
  }),
};
