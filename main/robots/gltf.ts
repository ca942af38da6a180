import { dirname } from 'node:path';
import type { Object3D } from 'three';
import { GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { textAt, valueAt } from '#shared/base/json.ts';
import { messageOf } from '#shared/base/problem.ts';
import { MODEL_LIMITS } from '#shared/robots/model.ts';
import type { ModelFiles } from './model-files.ts';

export const ownBuffer = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;

/** Its buffers come through `files`, and its textures are not read, so the loader fetches nothing. */
export async function parseGltf(bytes: Uint8Array, path: string, files: ModelFiles): Promise<Object3D> {
  function readBuffer(uri: string): Uint8Array {
    if (uri.startsWith('data:')) return Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64');
    try {
      return files.read(files.find(decodeURIComponent(uri), dirname(path)), MODEL_LIMITS.meshBytes);
    } catch (error) {
      throw new Error(`needs ${uri.slice(0, 200)}, which ${messageOf(error)}`, { cause: error });
    }
  }
  const confine = (parser: GLTFParser) => {
    const loadOwnBuffer = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      const uri = valueAt(parser.json, ['buffers', index, 'uri']);
      if (uri === undefined && index === 0) return loadOwnBuffer(index);
      return ownBuffer(readBuffer(textAt(uri) ?? ''));
    };
    parser.assignTexture = () => Promise.resolve(null);
    // Names are matched with frames, so they keep their dots and slashes.
    parser.createUniqueName = (name) => name;
    return { name: 'confined' };
  };
  const { scene } = await new GLTFLoader().register(confine).parseAsync(ownBuffer(bytes), '');
  // glTF has y up, and robots have z.
  return scene.rotateX(Math.PI / 2);
}
