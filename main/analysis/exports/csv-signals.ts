import type { ExportRequest } from '#shared/api/recordings.ts';
import { declined } from '#shared/base/problem.ts';
import { Evaluator, type Sampled, type Scalar } from '#shared/expressions/evaluator.ts';
import type { Rows } from '#shared/expressions/series.ts';
import { warmedUp } from '../queries/derived-lines.ts';
import { feedOf } from '../queries/feed.ts';
import type { ExportRun } from './export-run.ts';

/** Gives an expression's values for one frame after another of the channel that makes the rows. */
function readerOf(sampled: Sampled, run: ExportRun, channel: string): (timeNs: number) => Scalar[] {
  const blocks = sampled.series(warmedUp(sampled, { ...run.range, toNs: Infinity }), channel).read();
  const missing = (sampled.elements ?? ['']).map(() => null);
  let [rows, row] = [undefined as Rows | undefined, 0];
  return (timeNs) => {
    while (!rows || row >= rows.count || (rows.timeNs[row] as number) < timeNs) {
      if (rows && ++row < rows.count) continue;
      const next = blocks.next();
      [rows, row] = [next.value, 0];
      if (next.done) return missing;
    }
    return rows.timeNs[row] === timeNs
      ? rows.columns.map((values) => sampled.decode(values[row] as number))
      : missing;
  };
}

/** The derived columns of a CSV. Without a channel of its own, it has a row for each sample of the first. */
export async function signalColumns(run: ExportRun, signals: NonNullable<ExportRequest['signals']>) {
  const evaluator = new Evaluator(
    feedOf(run.source, () => {
      if (!run.hasReasoning)
        throw declined('A signal reads the agent’s notes, and its reasoning is to be left out');
      run.note('It includes numbers from the agent’s notes.');
    }),
  );
  for (const { expression } of signals) evaluator.describe(expression, { over: 'samples' });
  const all: Sampled[] = [];
  for (const { expression } of signals)
    all.push(await run.complete(evaluator.sampled(expression, run.range)));
  return {
    channel: all[0]?.channel,
    headings: signals.flatMap(
      ({ name }, at) => all[at]?.elements?.map((_, element) => `${name}[${element}]`) ?? name,
    ),
    read(channel: string) {
      const readers = all.map((sampled) => readerOf(sampled, run, channel));
      return (timeNs: number) => readers.flatMap((read) => read(timeNs));
    },
  };
}
