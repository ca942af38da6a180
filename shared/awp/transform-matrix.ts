import { Matrix4 } from 'three/src/math/Matrix4.js';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { Transform } from './schemas/common.ts';

const UNSCALED = new Vector3(1, 1, 1);

export const toMatrix = ({ p_m, q }: Transform) =>
  new Matrix4().compose(new Vector3(...p_m), new Quaternion(...q).normalize(), UNSCALED);
