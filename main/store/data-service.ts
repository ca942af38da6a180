import type { QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import { Fold } from '#shared/model/fold.ts';
import type { Problem } from '#shared/problem.ts';
import { readBatch } from './batch.ts';
import { decodeRecord } from './entry-codec.ts';
import { createAnswers, type Answers } from './queries/answers.ts';
import type { SourceData } from './queries/context.ts';
import type { Destination } from './segment-run.ts';
import { Store } from './store.ts';

const FLUSH_INTERVAL_MS = 500;

export type DataService = ReturnType<typeof createDataService>;

/** What the data worker does: it stores, folds and answers queries for any number of sources. */
export function createDataService() {
  const sources = new Map<string, SourceData & { answers: Answers; flusher: NodeJS.Timeout }>();
  const find = (id: string) => {
    const source = sources.get(id);
    if (!source) throw new Error(`Source ${id} is closed`);
    return source;
  };

  return {
    /** Returns why the destination cannot be written, if it cannot. */
    create(id: string, destination: Destination, epochNs: bigint): Problem | undefined {
      const data = { store: new Store(destination, epochNs), fold: new Fold() };
      const flusher = setInterval(() => data.store.flush(), FLUSH_INTERVAL_MS).unref();
      sources.set(id, { ...data, answers: createAnswers(data), flusher });
      return data.store.problem;
    },

    /** Returns the topics that grew. */
    append(id: string, batch: Uint8Array): string[] {
      const { store, fold } = find(id);
      const topics = new Set<string>();
      for (const { timeNs, encoding, bytes } of readBatch(batch)) {
        const topic = fold.apply(decodeRecord(encoding, timeNs, bytes));
        store.append(topic, encoding, timeNs, bytes);
        topics.add(topic);
      }
      return [...topics];
    },

    query<Name extends QueryName>(
      id: string,
      name: Name,
      args: QueryArgs<Name>,
      atNs: number,
    ): QueryResult<Name> {
      return find(id).answers[name](args, atNs);
    },

    /** Returns why the recording is incomplete, if it is. */
    close(id: string): Problem | undefined {
      const { store, flusher } = find(id);
      sources.delete(id);
      clearInterval(flusher);
      store.close();
      return store.problem;
    },
  };
}
