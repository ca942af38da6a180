// Markers are filed beside the evidence, never in it.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import Type from 'typebox';
import { Marker } from '#shared/api/recordings.ts';
import { violations } from '#shared/awp/validation.ts';
import { parseJson } from '#shared/json.ts';
import { declined } from '#shared/problem.ts';
import { versionedFile } from './versioned-file.ts';

const MarkerList = Type.Array(Marker);
/** `removed` names markers that came inside a clip, which is never written to. */
const MARKERS = versionedFile(
  'awp-studio.markers',
  1,
  Type.Object({ markers: MarkerList, removed: Type.Array(Type.String()) }),
);
const NONE: { markers: Marker[]; removed: string[] } = { markers: [], removed: [] };

/** The markers that a clip carries; none if they cannot be read, since the evidence stands without them. */
export function readMarkerList(text: string): Marker[] {
  try {
    const list = parseJson(text);
    return violations(MarkerList, list).length === 0 ? (list as Marker[]) : [];
  } catch {
    return [];
  }
}

/** The markers of one recording or log, whichever copy or clip of it is open. */
export class Markers {
  readonly #path: string;
  readonly #embedded: Marker[];

  constructor(home: string, evidenceId: string, embedded: Marker[] = []) {
    this.#path = join(home, 'markers', `${hash('sha256', evidenceId).slice(0, 32)}.json`);
    this.#embedded = embedded;
  }

  list(): Marker[] {
    const { markers, removed } = MARKERS.read(this.#path) ?? NONE;
    const byId = new Map([...this.#embedded, ...markers].map((marker) => [marker.id, marker]));
    return [...byId.values()].filter(({ id }) => !removed.includes(id)).sort((a, b) => a.timeNs - b.timeNs);
  }

  /** Adds markers, or replaces those with their ids. */
  set(...added: Marker[]): void {
    const faults = added.flatMap((marker) => violations(Marker, marker));
    if (faults.length > 0) throw declined('The marker was not saved', { violations: faults });
    const ids = new Set(added.map(({ id }) => id));
    MARKERS.update(this.#path, ({ markers, removed } = NONE) => ({
      markers: [...markers.filter(({ id }) => !ids.has(id)), ...added],
      removed: removed.filter((id) => !ids.has(id)),
    }));
  }

  remove(markerId: string): void {
    MARKERS.update(this.#path, ({ markers, removed } = NONE) => ({
      markers: markers.filter(({ id }) => id !== markerId),
      removed: [...removed, markerId],
    }));
  }
}
