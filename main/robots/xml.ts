import { DOMParser } from 'linkedom';
import type { XmlElement } from '#shared/robots/urdf.ts';

// The xacro and COLLADA libraries look for the browser's parser. This is loaded only in the worker that reads a model.
Object.assign(globalThis, { DOMParser });

export const parseXml = (text: string) =>
  new DOMParser().parseFromString(text, 'text/xml').documentElement as unknown as XmlElement | null;
