export interface Alignable {
  type: string;
  /** Equal for two actions that ask for the same thing. */
  key: string;
}

/** Looking no further ahead keeps the work linear. Runs find each other again after half as many extra actions. */
const WINDOW = 128;

/** An identical action outweighs two that only share a type, so an inserted one does not shift its neighbours. */
function matchScore(a: Alignable | undefined, b: Alignable | undefined): number {
  if (!a || a.type !== b?.type) return 0;
  return a.key === b.key ? 3 : 1;
}

/** The greatest worth that pairing `a` from `i` with `b` from `j` can reach. */
function scoresOf(a: Alignable[], b: Alignable[]): (i: number, j: number) => number {
  const width = b.length + 1;
  const scores = new Uint16Array((a.length + 1) * width);
  const at = (i: number, j: number) => scores[i * width + j] ?? 0;
  for (let i = a.length - 1; i >= 0; i--)
    for (let j = b.length - 1; j >= 0; j--)
      scores[i * width + j] = Math.max(at(i + 1, j), at(i, j + 1), at(i + 1, j + 1) + matchScore(a[i], b[j]));
  return at;
}

/** Pairs two runs' actions in order. One that has no counterpart is paired with nothing. */
export function* alignActions<Item extends Alignable>(
  a: Item[],
  b: Item[],
): Generator<[Item | undefined, Item | undefined]> {
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    if (matchScore(a[i], b[j]) > 1) {
      yield [a[i++], b[j++]];
      continue;
    }
    const [fromI, fromJ] = [i, j];
    const scores = scoresOf(a.slice(i, i + WINDOW), b.slice(j, j + WINDOW));
    const ahead = (di: number, dj: number) => scores(i - fromI + di, j - fromJ + dj);
    while (i < Math.min(a.length, fromI + WINDOW / 2) && j < Math.min(b.length, fromJ + WINDOW / 2)) {
      const paired = matchScore(a[i], b[j]);
      if (paired > 0 && ahead(0, 0) === ahead(1, 1) + paired) yield [a[i++], b[j++]];
      else if (ahead(0, 0) === ahead(1, 0)) yield [a[i++], undefined];
      else yield [undefined, b[j++]];
    }
  }
  while (i < a.length) yield [a[i++], undefined];
  while (j < b.length) yield [undefined, b[j++]];
}
