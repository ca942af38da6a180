import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { mujocoPeer } from './environment.ts';

const URDFS = { panda: 'panda_description/urdf/panda.urdf', so101: 'so_arm_description/urdf/so101.urdf' };

/** A URDF of the Python package example-robot-data, where it is installed. */
export function exampleRobot(name) {
  const packages = execFileSync(
    mujocoPeer('python'),
    ['-c', 'import site; print(site.getsitepackages()[0])'],
    { encoding: 'utf8' },
  );
  return join(packages.trim(), 'cmeel.prefix/share/example-robot-data/robots', URDFS[name]);
}
