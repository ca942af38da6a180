import type { SessionFold } from '#shared/model/session-fold.ts';
import { textOf } from '#shared/reasoning/content.ts';
import type { Source } from '../../recording/source.ts';
import type { ExportRun } from './export-run.ts';
import { ParquetTable } from './parquet-table.ts';
import { reasoningIn, takesReasoning } from './reasoning.ts';

const REASONING = {
  session_id: 'text',
  action_ids: 'text',
  inferred: 'flag',
  kind: 'text',
  name: 'text',
  wall_time: 'instant',
  duration_ns: 'integer',
  input_tokens: 'integer',
  output_tokens: 'integer',
  error: 'text',
  input: 'text',
  output: 'text',
  output_text: 'text',
  attributes: 'text',
} as const;

/** A session with no spans has no part. One whose spans are left out has an empty part, which replaces an earlier one. */
export async function writeReasoningPart(
  run: ExportRun,
  source: Source,
  session: SessionFold,
  path: string,
): Promise<void> {
  let table: ParquetTable<typeof REASONING> | undefined;
  for (const { thought, content, actions } of reasoningIn(run, source, session.openedNs)) {
    table ??= new ParquetTable(path, REASONING);
    if (!takesReasoning(run)) break;
    const { kind, name, startNs, endNs } = thought;
    await table.add({
      ...{ session_id: session.id, kind, name, error: content.error },
      action_ids: JSON.stringify(actions.ids),
      inferred: actions.isInferred,
      wall_time: run.epochNs > 0n ? Number(run.epochNs / 1_000_000n) + startNs / 1e6 : undefined,
      duration_ns: endNs - startNs,
      input_tokens: thought.inputTokens,
      output_tokens: thought.outputTokens,
      input: JSON.stringify(content.input),
      output: JSON.stringify(content.output),
      output_text: textOf(content.output),
      attributes: JSON.stringify(content.attributes),
    });
    await run.reach(endNs);
  }
  await table?.finish();
}
