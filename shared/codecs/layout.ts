// What the codecs of headerless payloads share.
import { messageOf } from '../base/problem.ts';
import type { LayoutKey } from './codec.ts';

export const BYTE_ORDER: LayoutKey = { key: 'byte_order', label: 'Byte order', options: ['little', 'big'] };

export const byteOrder = (isLittleEndian: boolean) => (isLittleEndian ? 'little' : 'big');

function objection(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (thrown) {
    return messageOf(thrown);
  }
}

/** AWP leaves layouts open, so a length is judged only by a layout that accepts `soundBytes`. */
export function lengthFault(read: (bytes: number) => unknown, bytes: number, soundBytes: number) {
  const fault = objection(() => read(bytes));
  return fault && !objection(() => read(soundBytes)) ? fault : undefined;
}
