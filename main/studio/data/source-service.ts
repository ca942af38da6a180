import type { MessagePort } from 'node:worker_threads';
import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { DataEvents } from './data-events.ts';
import { lend, takeLoan } from './loans.ts';
import type { StoredSources } from './stored-sources.ts';

export type SourceService = ReturnType<typeof sourceService>;

/** What can be done with a source of any kind. */
export function sourceService(sources: StoredSources, events: DataEvents) {
  function revise(id: string): void {
    sources.find(id)?.backing.queries.forget();
    events.onRevised(id);
  }

  return {
    query: <Name extends QueryName>(
      id: string,
      name: Name,
      args: QueryArgs<Name>,
      cursor: Cursor,
    ): QueryResult<Name> => sources.get(id).query(name, args, cursor),

    /** Lends it as it stands through each port. With `pinFromNs`, the budget spares it from then on meanwhile. */
    lend(id: string, ports: MessagePort[], pinFromNs?: number): void {
      let unpin: (() => void) | undefined;
      try {
        const { backing, source, lenders } = sources.get(id);
        unpin = pinFromNs === undefined ? undefined : backing.pin?.(pinFromNs);
        lend(
          ports,
          { ...backing.describe(), id, source, markers: [], payloadIndexes: lenders.indexes },
          unpin,
        );
      } catch (error) {
        unpin?.();
        for (const port of ports) port.close();
        throw error;
      }
    },

    /** Lets a source that holds only hashes find payloads in the one that is lent through `port`. */
    async borrow(id: string, port: MessagePort): Promise<void> {
      const loan = await takeLoan(port);
      const lenders = sources.find(id)?.lenders;
      if (!lenders) loan.end();
      else if (await lenders.add(loan)) revise(id);
    },
    stopBorrowing(id: string, lenderId: string): void {
      if (sources.find(id)?.lenders.remove(lenderId)) revise(id);
    },

    close: (id: string) => sources.close(id),
  };
}
