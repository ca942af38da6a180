import type { SourceKind } from '#shared/api/engine.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import type { Recorder } from './recorder.ts';

/** Anything that a window can show. */
export interface OpenSource {
  readonly id: string;
  readonly info: SourceKind & { name: string };
  /** Suffixes that distinguish it from another source of the same name, shortest first. */
  readonly qualifiers?: string[];
  /** The world that its own link, or its tap, leads to. */
  readonly world?: WorldAddress;
  /** Absent for a file. */
  readonly recorder?: Recorder;
  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): Promise<unknown>;
  /** Throws if it has to stay open. */
  requireClosable?(): void;
  close(): Promise<void>;
}
