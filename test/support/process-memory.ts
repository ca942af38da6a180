// What a process and all its descendants use, from Linux's /proc.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';

/** /proc counts in hundredths of a second, whatever the kernel's own tick is. */
const MS_PER_TICK = 10;

/** Empty for a process that has ended meanwhile. */
function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields of `stat` from the third on; the second is a name, which may hold spaces. */
function statOf(pid: number): number[] {
  const stat = readProc(pid, 'stat');
  return stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function treePids(pid: number): number[] {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((name) => [Number(name), statOf(Number(name))[1]]);
  const tree = [pid];
  for (const member of tree) for (const [child, parent] of parents) if (parent === member) tree.push(child);
  return tree;
}

/** Proportional set size: a page that several processes share is divided among them. */
export const treePssBytes = (pid: number): number =>
  1024 *
  sum(treePids(pid).map((each) => Number(/^Pss:\s+(\d+)/m.exec(readProc(each, 'smaps_rollup'))?.[1] ?? 0)));

/** User and system time, with that of children that have ended and been waited for. */
export const treeCpuMs = (pid: number): number =>
  MS_PER_TICK * sum(treePids(pid).flatMap((each) => statOf(each).slice(11, 15)));

/** What the tree has open. The path of a file that has been deleted ends in ` (deleted)`. */
export const openFiles = (pid: number): { path: string; bytes: number }[] =>
  treePids(pid).flatMap((each) =>
    unlessGone(() => readdirSync(`/proc/${each}/fd`)).flatMap((fd) => {
      const link = `/proc/${each}/fd/${fd}`;
      return unlessGone(() => [{ path: readlinkSync(link), bytes: statSync(link).size }]);
    }),
  );

function unlessGone<Item>(list: () => Item[]): Item[] {
  try {
    return list();
  } catch {
    return [];
  }
}
