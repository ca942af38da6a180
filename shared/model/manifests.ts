import { salvageManifest } from '../awp/salvage-manifest.ts';
import { AnyObject } from '../awp/schemas/common.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { conforms } from '../awp/validation.ts';
import type { Encoding } from '../tables/history.ts';
import { readJson, type Pages } from '../tables/pages.ts';

export interface ManifestAt {
  timeNs: number;
  manifest: WorldManifest;
}

/** A world sends the same manifest to every agent, so a repeat is neither stored nor read again. */
export function manifestEncoding(pages: Pages, isOwn: boolean): Encoding<ManifestAt> {
  let written: { text: string; ref: number } | undefined;
  let read: { ref: number; manifest: WorldManifest } | undefined;
  return {
    write({ manifest }) {
      const text = JSON.stringify(manifest);
      if (written?.text !== text) written = { text, ref: pages.write(text) };
      return written.ref;
    },
    read(ref, timeNs) {
      if (read?.ref !== ref) {
        const json = readJson(pages, AnyObject, ref);
        const isSound = isOwn || conforms('world-manifest', json);
        read = { ref, manifest: isSound ? (json as WorldManifest) : salvageManifest(json).manifest };
      }
      return { timeNs, manifest: read.manifest };
    },
  };
}
