// Tags are filed beside the evidence, never in it.
import { join } from 'node:path';
import Type from 'typebox';
import { declined } from '#shared/base/problem.ts';
import { RUN_LIMITS } from '#shared/runs/run.ts';
import { versionedFile } from '../system/versioned-file.ts';

const TAGS = versionedFile(
  'awp-studio.run-tags',
  1,
  Type.Object({ runs: Type.Array(Type.Object({ id: Type.String(), tags: Type.Array(Type.String()) })) }),
);

const pathIn = (home: string) => join(home, 'run-tags.json');
const byId = (saved: Awaited<ReturnType<typeof TAGS.read>>) =>
  new Map(saved?.runs.map(({ id, tags }) => [id, tags]));

/** By the id of each run that has any. */
export const readRunTags = async (home: string): Promise<Map<string, string[]>> =>
  byId(await TAGS.read(pathIn(home)));

/** Puts a tag on runs, or takes it off them. */
export async function tagRuns(home: string, ids: string[], given: string, isOn: boolean): Promise<void> {
  const tag = given.trim();
  if (tag === '' || tag.length > RUN_LIMITS.nameCharacters)
    throw declined(`A tag has 1 to ${RUN_LIMITS.nameCharacters} characters`);
  await TAGS.update(pathIn(home), (saved) => {
    const all = byId(saved);
    for (const id of ids) {
      const others = all.get(id)?.filter((each) => each !== tag) ?? [];
      if (isOn && others.length >= RUN_LIMITS.tags)
        throw declined(`A run has at most ${RUN_LIMITS.tags} tags`);
      all.set(id, isOn ? [...others, tag].sort() : others);
    }
    return { runs: [...all].flatMap(([id, tags]) => (tags.length > 0 ? { id, tags } : [])) };
  });
}
