// A source is lent to another thread through a port, so that nothing of it passes through the wire thread.
import type { MessagePort } from 'node:worker_threads';
import { declined } from '#shared/base/problem.ts';
import type { ExportSubject } from '../../analysis/exports/export-run.ts';
import type { PayloadIndex } from '../../analysis/payload-lender.ts';
import { Source, type SourceHandle } from '../../recording/source.ts';

interface Terms extends Omit<ExportSubject, 'source'> {
  /** The source's id. */
  id: string;
  /** For a source that holds only hashes: what it has hashed of the others, by their ids. */
  payloadIndexes?: Map<string, PayloadIndex>;
}

export interface Loan extends Terms {
  source: Source;
  end(): void;
}

/** Lends a source as it stands to whoever has each port's other end, until that is closed or its thread has gone. */
export function lend(
  ports: MessagePort[],
  { source, ...terms }: Terms & { source: Source },
  onReturned?: () => void,
): void {
  const shared = source.share();
  let outstanding = ports.length;
  for (const port of ports) {
    port.once('close', () => {
      if (--outstanding > 0) return;
      shared.release();
      onReturned?.();
    });
    port.postMessage({ ...terms, handle: shared.handle });
  }
}

export async function takeLoan(port: MessagePort): Promise<Loan> {
  const { handle, ...terms } = await new Promise<Terms & { handle: SourceHandle }>((resolve, reject) => {
    port.once('message', resolve).once('close', () => reject(declined('That source has been closed')));
  });
  const source = Source.attach(handle);
  return {
    ...terms,
    source,
    end() {
      source.close();
      port.close();
    },
  };
}
