import { dirname } from 'node:path';
import { XacroParser } from 'xacro-parser';
import { messageOf } from '#shared/base/problem.ts';
import type { XmlElement } from '#shared/robots/urdf.ts';
import type { ModelFiles } from './model-files.ts';
import './xml.ts';

/** The library takes what does not begin with a slash to be relative, so a package stands in a folder that no disk has. */
const PACKAGES = '/\0/';

const asPackageUrl = (path: string) => path.replace(/^(file:\/\/)?\/\0\//, 'package://');

/** `$(find name)` becomes `package://name`. Throws a sentence. */
export async function expandXacro(
  text: string,
  path: string,
  files: ModelFiles,
): Promise<XmlElement | undefined> {
  const parser = new XacroParser();
  let refusal: string | undefined;
  parser.workingPath = dirname(path);
  parser.rospackCommands = { find: (name: string) => PACKAGES + name };
  parser.getFileContents = (name: string) => {
    try {
      return Promise.resolve(files.readText(files.find(asPackageUrl(name), dirname(path))));
    } catch (error) {
      refusal = `It includes ${asPackageUrl(name)}, which ${messageOf(error)}.`;
      throw error;
    }
  };
  try {
    const document = (await parser.parse(text)) as unknown as Pick<XmlElement, 'children'>;
    return document.children[0];
  } catch (error) {
    throw new Error(refusal ?? messageOf(error).replaceAll('XacroParser: ', '').replace(/\s+/g, ' '), {
      cause: error,
    });
  }
}

/** The name of a mesh, after its xacro has been expanded. */
export const meshName = asPackageUrl;
