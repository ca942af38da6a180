import { PageStore } from '#main/recording/page-store.ts';
import { Fold } from '#shared/model/fold.ts';
import { Checker } from '#shared/rules/checker.ts';
import { Tables } from '#shared/tables/tables.ts';

export const memoryTables = () => new Tables(new PageStore());

/** A fold with every rule and no store. */
export function checkedFold(fromNs = 0) {
  const records = new Map();
  const fold = new Fold(memoryTables(), {
    fromNs,
    recordAt: (timeNs) => records.get(timeNs),
    createChecker: (facts) => new Checker(facts),
  });
  const apply = fold.apply.bind(fold);
  fold.apply = (record) => {
    records.set(record.timeNs, record);
    return apply(record);
  };
  return fold;
}
