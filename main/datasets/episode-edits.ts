// Trims and labels are filed beside the evidence, never in it.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import Type from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { declined } from '#shared/base/problem.ts';
import { EpisodeEdit, type Labels } from '#shared/episodes/episode.ts';
import { versionedFile } from '../system/versioned-file.ts';

/** Each step holds the edits that are undone together. */
const EDITS = versionedFile(
  'awp-studio.episodes',
  1,
  Type.Object({ steps: Type.Array(Type.Array(EpisodeEdit)) }),
);

/** The edits of one recording, which its copies and clips share. */
export class EpisodeEdits {
  readonly #path: string;

  constructor(home: string, evidenceId: string) {
    this.#path = join(home, 'episodes', `${hash('sha256', evidenceId).slice(0, 32)}.json`);
  }

  /** Oldest first. */
  async list(): Promise<EpisodeEdit[]> {
    return (await EDITS.read(this.#path))?.steps.flat() ?? [];
  }

  async labels(): Promise<Labels> {
    return Object.fromEntries(
      (await this.list()).flatMap(({ id, outcome }) => (outcome ? [[id, outcome]] : [])),
    );
  }

  async add(edits: EpisodeEdit[]): Promise<void> {
    const faults = edits.flatMap((edit) => violations(EpisodeEdit, edit));
    if (faults.length > 0) throw declined('The change was not saved', { violations: faults });
    if (edits.some(({ fromNs = -1, toNs = Infinity }) => fromNs >= toNs))
      throw declined('An episode has to end after it begins');
    if (edits.length > 0)
      await EDITS.update(this.#path, (saved) => ({ steps: [...(saved?.steps ?? []), edits] }));
  }

  undo(): Promise<void> {
    return EDITS.update(this.#path, (saved) => ({ steps: saved?.steps.slice(0, -1) ?? [] }));
  }
}
