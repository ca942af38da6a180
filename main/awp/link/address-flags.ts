import { resolve } from 'node:path';
import type { WorldAddress } from '#shared/api/link.ts';

/** What a command's flags say of how to reach a world. */
export interface AddressOptions {
  ca?: string;
  cert?: string;
  key?: string;
  allowCleartextToken?: boolean;
}

export const addressOf = (
  url: string,
  { ca, cert, key, allowCleartextToken }: AddressOptions,
): WorldAddress => ({
  url,
  caFile: ca && resolve(ca),
  certFile: cert && resolve(cert),
  keyFile: key && resolve(key),
  allowCleartextToken,
});
