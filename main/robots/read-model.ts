// Reads a URDF, a xacro or a glTF, with its meshes. It runs as a job, since a file may take any time or memory.
import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { Matrix4, Quaternion, Vector3, type Mesh, type Object3D } from 'three';
import { MODEL_FILE } from '#shared/api/robots.ts';
import { inFigures } from '#shared/base/limits.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { UPRIGHT } from '#shared/codecs/messages/fields.ts';
import { MODEL_LIMITS, type RobotModel } from '#shared/robots/model.ts';
import { readUrdf, type MeshVisual, type XmlElement } from '#shared/robots/urdf.ts';
import { countTriangles, isMesh, parseMeshFile, partsOf, type MeshPart } from './meshes.ts';
import { ModelFiles, packageOf } from './model-files.ts';
import { expandXacro, meshName } from './xacro.ts';
import { parseXml } from './xml.ts';

const TOO_MANY = `is past the limit of ${inFigures(MODEL_LIMITS.triangles)} triangles for a model`;

/** Our own reasons are written to follow a name, and a library's are not. */
const reasonOf = (error: unknown) =>
  /^(is|has|needs) /.test(messageOf(error))
    ? messageOf(error)
    : `cannot be read: ${messageOf(error).replace(/\.$/, '')}`;

function meshesUnder(object: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  object.traverse((each) => isMesh(each) && meshes.push(each));
  return meshes;
}

function addParts(
  model: RobotModel,
  parts: MeshPart[],
  { file: _, color: own, ...visual }: MeshVisual,
): void {
  for (const { mesh, color = own } of parts) {
    if (!model.meshes.includes(mesh)) model.meshes.push(mesh);
    model.visuals.push({ ...visual, form: model.meshes.indexOf(mesh), ...(color && { color }) });
  }
}

async function fromUrdf(
  robot: XmlElement | null | undefined,
  folder: string,
  files: ModelFiles,
): Promise<RobotModel> {
  const { model, meshVisuals } = readUrdf(robot);
  const read = new Map<string, { parts: MeshPart[]; triangles: number }>();
  let room: number = MODEL_LIMITS.triangles;
  for (const visual of meshVisuals) {
    const name = meshName(visual.file);
    try {
      const path = files.find(name, folder);
      const known = read.get(path);
      const meshes = known ? [] : meshesUnder(await parseMeshFile(path, files));
      const triangles = known?.triangles ?? countTriangles(meshes);
      if (triangles === 0) throw new Error('has no triangles');
      if (triangles > room) throw new Error(TOO_MANY);
      const parts = known?.parts ?? partsOf(meshes);
      read.set(path, { parts, triangles });
      room -= triangles;
      addParts(model, parts, visual);
    } catch (error) {
      model.problems.push(
        `The mesh of “${visual.link}” is missing: ${name.slice(0, 200)} ${reasonOf(error)}.`,
      );
    }
  }
  return model;
}

/** Each node with a name of its own is a link, which a frame of that name can move. */
function fromGltf(scene: Object3D, name: string): RobotModel {
  const model: RobotModel = { name, root: name, joints: [], visuals: [], meshes: [], problems: [] };
  const triangles = countTriangles(meshesUnder(scene));
  if (triangles === 0 || triangles > MODEL_LIMITS.triangles)
    throw new Error(triangles === 0 ? 'has no triangles' : TOO_MANY);
  const links = new Map([[name, { rootFromLink: new Matrix4(), meshes: [] as Mesh[] }]]);
  const visit = (node: Object3D, parent: string): void => {
    const isLink =
      node !== scene && node.name !== '' && !links.has(node.name) && links.size < MODEL_LIMITS.links;
    if (isLink) {
      const [position, rotation] = [
        node.getWorldPosition(new Vector3()),
        node.getWorldQuaternion(new Quaternion()),
      ];
      // The turn from y up to z up is in the meshes, so that a link's frame has z up as a robot's has.
      const rootFromLink = new Matrix4()
        .makeRotationFromQuaternion(rotation.multiply(scene.quaternion.clone().invert()))
        .setPosition(position);
      const fromParent = (links.get(parent)?.rootFromLink ?? new Matrix4())
        .clone()
        .invert()
        .multiply(rootFromLink);
      fromParent.decompose(position, rotation, new Vector3());
      const origin = { p_m: position.toArray(), q: rotation.toArray() };
      model.joints.push({
        name: node.name,
        type: 'fixed',
        parent,
        child: node.name,
        origin,
        axis: [1, 0, 0],
      });
      links.set(node.name, { rootFromLink, meshes: [] });
    }
    const link = isLink ? node.name : parent;
    if (isMesh(node)) links.get(link)?.meshes.push(node);
    for (const child of node.children) visit(child, link);
  };
  visit(scene, name);
  for (const [link, { rootFromLink, meshes }] of links)
    addParts(model, partsOf(meshes, rootFromLink.invert()), {
      link,
      file: '',
      origin: UPRIGHT,
      scale: [1, 1, 1],
    });
  return model;
}

async function fromFile(path: string, files: ModelFiles): Promise<RobotModel> {
  const asSentence = (error: unknown): never => {
    throw new Error(`It ${reasonOf(error)}.`, { cause: error });
  };
  if (/\.gl(tf|b)$/i.test(path))
    return parseMeshFile(path, files)
      .then((scene) => fromGltf(scene, basename(path).replace(MODEL_FILE, '')))
      .catch(asSentence);
  const text = await Promise.resolve()
    .then(() => files.readText(path))
    .catch(asSentence);
  return fromUrdf(
    /<xacro:|\$\{/.test(text) ? await expandXacro(text, path, files) : parseXml(text),
    dirname(path),
    files,
  );
}

/** `paths` are the model's file, unless there is a `urdf`, and the folders of its meshes. Any other file stands for its folder. */
export async function readModel(paths: string[], urdf?: string): Promise<RobotModel> {
  const all = paths.map((path) => resolve(path));
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const absent = all.find((path) => !statSync(path, { throwIfNoEntry: false }));
  if (absent !== undefined)
    throw declined(`Cannot read the model ${basename(absent)}`, { detail: 'There is no such file.' });
  const given = all.filter((path) => !isFolder(path));
  // A glTF beside a URDF is one of its meshes.
  const file =
    urdf === undefined
      ? (given.find((path) => /\.(urdf|xacro|xml)$/i.test(path)) ??
        given.find((path) => MODEL_FILE.test(path)))
      : undefined;
  if (file === undefined && urdf === undefined)
    throw declined('That is no robot model', {
      advice: 'Give a URDF, a xacro or a glTF file, with the folder of its meshes if they are elsewhere.',
    });
  const files = new ModelFiles([
    ...new Set(all.map((path) => (isFolder(path) ? path : path === file ? packageOf(path) : dirname(path)))),
  ]);
  try {
    return await (file === undefined
      ? fromUrdf(parseXml(urdf ?? ''), all[0] ?? '', files)
      : fromFile(file, files));
  } catch (error) {
    throw declined(`Cannot read the model ${basename(file ?? '')}`.trim(), { detail: messageOf(error) });
  }
}
