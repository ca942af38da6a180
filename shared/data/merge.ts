interface Head<Item> {
  run: Iterator<Item>;
  number: number;
  item: Item;
}

/** Merges runs of records that are each in order. Of records with one time, that of the earlier run comes first. */
export function* mergeByTime<Item extends { timeNs: number }>(runs: Iterator<Item>[]): Generator<Item> {
  /** The earliest is the last. */
  const heads: Head<Item>[] = [];
  const advance = (run: Iterator<Item>, number: number) => {
    const { done, value: item } = run.next() as { done?: boolean; value: Item };
    if (done) return;
    let [low, high] = [0, heads.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const other = heads[middle] as Head<Item>;
      if ((other.item.timeNs - item.timeNs || other.number - number) > 0) low = middle + 1;
      else high = middle;
    }
    if (low === heads.length) heads.push({ run, number, item });
    else heads.splice(low, 0, { run, number, item });
  };
  runs.forEach(advance);
  for (let head; (head = heads.pop());) {
    yield head.item;
    advance(head.run, head.number);
  }
}
