// A small robot's package on disk: an arm with two links of 1 m that turns about z, and a finger that slides.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BoxGeometry, Mesh } from 'three';
import { STLExporter } from 'three/addons/exporters/STLExporter.js';
import { scratchFolder } from './processes.ts';

/** From the origin to 1,000 mm along x. */
export const BEAM_STL = Buffer.from(
  new STLExporter().parse(new Mesh(new BoxGeometry(1000, 200, 200).translate(500, 0, 0)), { binary: true })
    .buffer,
);

export const armUrdf = (mesh = 'package://arm_description/meshes/beam.stl') => `<?xml version="1.0"?>
<robot name="arm">
  <material name="green"><color rgba="0 1 0 1"/></material>
  <link name="base"><visual><geometry><cylinder radius="0.2" length="0.1"/></geometry></visual></link>
  <link name="upper"><visual><geometry><mesh filename="${mesh}" scale="0.001 0.001 0.001"/></geometry><material name="green"/></visual></link>
  <link name="fore"><visual><origin xyz="0.5 0 0"/><geometry><box size="1 0.2 0.2"/></geometry></visual></link>
  <link name="finger"/>
  <link name="thumb"/>
  <joint name="arm_shoulder" type="continuous"><parent link="base"/><child link="upper"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/></joint>
  <joint name="arm_elbow" type="revolute"><parent link="upper"/><child link="fore"/><origin xyz="1 0 0"/><axis xyz="0 0 1"/><limit lower="-2" upper="2"/></joint>
  <joint name="grip" type="prismatic"><parent link="fore"/><child link="finger"/><origin xyz="1 0 0" rpy="1.5707963267948966 0 1.5707963267948966"/><limit lower="0.01" upper="0.1"/></joint>
  <joint name="mirror" type="prismatic"><parent link="fore"/><child link="thumb"/><origin xyz="1 0 0"/><axis xyz="0 1 0"/><mimic joint="grip" multiplier="-1"/></joint>
</robot>`;

/** Writes files under a new folder, and returns the path of the first. */
export function writeTree(files) {
  const root = scratchFolder();
  return Object.entries(files).map(([name, content]) => {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  })[0];
}

export const writeArm = () => writeTree({ 'arm/urdf/arm.urdf': armUrdf(), 'arm/meshes/beam.stl': BEAM_STL });
