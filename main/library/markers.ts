// Markers are filed beside the evidence, never in it.
import { hash } from 'node:crypto';
import { basename, join } from 'node:path';
import Type from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { declined } from '#shared/base/problem.ts';
import { Marker } from '#shared/data/marker.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { RecordingHeader } from '../recording/recording-header.ts';
import { versionedFile } from '../system/versioned-file.ts';

const MarkerList = Type.Array(Marker);
/** A clip's file is never changed, so `removed` lists its deleted markers: `id@range` for one clip, a bare id for all. */
const MARKERS = versionedFile(
  'awp-studio.markers',
  1,
  Type.Object({ markers: MarkerList, removed: Type.Array(Type.String()) }),
);
const NONE: { markers: Marker[]; removed: string[] } = { markers: [], removed: [] };

/** A part of a recording that has been cut out, with the markers that it carries. */
export interface Clip extends TimeRange {
  markers?: Marker[];
}

/** Nothing for a whole recording or log, nor for a flight recording that has only lost its start. */
export function clipOf(
  { id, fromNs, toNs, markers }: RecordingHeader,
  endNs: number,
  path: string,
): Clip | undefined {
  const isClip = toNs !== undefined || markers !== undefined || (fromNs > 0 && basename(path) !== id);
  return isClip ? { fromNs, toNs: toNs ?? endNs, markers } : undefined;
}

/** The markers of one recording or log, or those of a clip of it. */
export class Markers {
  readonly #path: string;
  readonly #clip: Clip | undefined;

  constructor(home: string, evidenceId: string, clip?: Clip) {
    this.#path = join(home, 'markers', `${hash('sha256', evidenceId).slice(0, 32)}.json`);
    this.#clip = clip;
  }

  async list(): Promise<Marker[]> {
    const { markers, removed } = (await MARKERS.read(this.#path)) ?? NONE;
    const { fromNs = 0, toNs = Infinity, markers: carried = [] } = this.#clip ?? {};
    const byId = new Map(carried.map((marker) => [marker.id, marker]));
    for (const marker of markers)
      if (byId.has(marker.id) || (marker.timeNs >= fromNs && marker.timeNs <= toNs))
        byId.set(marker.id, marker);
    return [...byId.values()]
      .filter(({ id }) => !removed.includes(id) && !removed.includes(this.#removalOf(id)))
      .sort((a, b) => a.timeNs - b.timeNs);
  }

  /** Adds markers, or replaces those with their ids. */
  async set(...added: Marker[]): Promise<void> {
    const faults = added.flatMap((marker) => violations(Marker, marker));
    if (faults.length > 0) throw declined('The marker was not saved', { violations: faults });
    const ids = new Set(added.flatMap(({ id }) => [id, this.#removalOf(id)]));
    await MARKERS.update(this.#path, ({ markers, removed } = NONE) => ({
      markers: [...markers.filter(({ id }) => !ids.has(id)), ...added],
      removed: removed.filter((id) => !ids.has(id)),
    }));
  }

  /** Removes it from this clip or recording only. Other clips that carry a copy keep it. */
  remove(markerId: string): Promise<void> {
    return MARKERS.update(this.#path, ({ markers, removed } = NONE) =>
      this.#clip
        ? { markers, removed: [...removed, this.#removalOf(markerId)] }
        : { markers: markers.filter(({ id }) => id !== markerId), removed },
    );
  }

  #removalOf(markerId: string): string {
    return this.#clip ? `${markerId}@${this.#clip.fromNs}-${this.#clip.toNs}` : markerId;
  }
}
