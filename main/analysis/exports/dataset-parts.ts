// A part's name says which rows it holds: a session's, or those of a range of it.
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { declined } from '#shared/base/problem.ts';

function spanOf(name: string) {
  const [, session, from = '0', to = 'Infinity'] =
    /^(session-.*-[0-9a-f]{8})(?:-from-(\d+))?(?:-to-(\d+))?\.parquet$/.exec(name) ?? [];
  return { session, fromNs: Number(from), toNs: Number(to) };
}

/** The other parts beside `path` that a new one there takes the place of. Throws rather than let a table repeat rows. */
export async function supersededParts(path: string, title: string, mayReplace: boolean): Promise<string[]> {
  const [folder, own] = [dirname(path), spanOf(basename(path))];
  const overlapping = (await readdir(folder).catch(() => [])).filter((name) => {
    const { session, fromNs, toNs } = spanOf(name);
    return name !== basename(path) && session === own.session && fromNs < own.toNs && toNs > own.fromNs;
  });
  const wider = overlapping.find((name) => spanOf(name).fromNs < own.fromNs || spanOf(name).toNs > own.toNs);
  const obstacle = wider ?? (mayReplace ? undefined : overlapping[0]);
  if (obstacle === undefined) return overlapping.map((name) => join(folder, name));
  throw declined(`The dataset has rows of ${title} already`, {
    detail: `They are in ${join(folder, obstacle)}, and nothing was written.`,
    advice: wider
      ? 'Choose another range or another folder, or delete that part.'
      : 'Choose another folder, or have them replaced.',
  });
}
