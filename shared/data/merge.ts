/** Merges runs of records that are each in order. */
export function* mergeByTime<Item extends { timeNs: number }>(runs: Iterator<Item>[]): Generator<Item> {
  const heads = runs.flatMap((run) => {
    const first = run.next();
    return first.done ? [] : [{ run, item: first.value }];
  });
  while (heads.length > 0) {
    const head = heads.reduce((earliest, other) =>
      other.item.timeNs < earliest.item.timeNs ? other : earliest,
    );
    yield head.item;
    const next = head.run.next();
    if (next.done) heads.splice(heads.indexOf(head), 1);
    else head.item = next.value;
  }
}
