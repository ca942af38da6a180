import type { RobotBinding } from '../data/robot-binding.ts';
import type { RobotModel } from '../robots/model.ts';

export const MODEL_FILE = /\.(urdf|xacro|gltf|glb)$/i;

export interface RobotsApi {
  /**
   * Reads a model and stores it. `paths` are its file and any folders that hold its meshes. With a `urdf` as text, they
   * are only folders.
   */
  addModel(paths: string[], urdf?: string): Promise<RobotBinding>;
  /** A stored model, from the home or else from the recording that carries it. */
  robotModel(source: string, hash: string): Promise<RobotModel>;
}
