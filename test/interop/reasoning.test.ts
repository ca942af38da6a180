import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeExcerpt } from '#main/bridges/awcp/excerpt.ts';
import { peer } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { runStudio, runToEnd, startSim } from '../support/processes.ts';
import { runThinkingAgent, SEEN, startTapWithOtlp } from '../support/thinking-agent.ts';

const storiesOf = (file) =>
  file
    .query('actions', { limit: 10 })
    .actions.map(({ submittedNs }) =>
      file
        .query('story', { submittedNs })
        .thoughts.map(({ kind, isInferred, preview }) => [kind, isInferred, preview.split('\n')[0]]),
    );

test('what the Python SDK sends after its session has closed is under the right action, and in each export unless left out', async () => {
  const sim = await startSim();
  onTestFinished(() => sim.stop());
  const tap = await startTapWithOtlp(sim.url);
  onTestFinished(() => tap.stop());
  expect(await runThinkingAgent(tap.url, tap.otlpUrl)).toMatchObject({ code: 0, stderr: '' });
  expect((await tap.stop()).code).toBe(0);

  const file = await readWhole(tap.file);
  const stories = ['The cup is near.', 'The shelf is far.'].map((said, at) => [
    ['model', true, said],
    ['tool', false, ''],
    ['log', false, `Move ${at + 1} is over.`],
  ]);
  expect(storiesOf(file)).toEqual(stories);
  const second = file.query('actions', { limit: 1 }).actions[0];
  const [chat] = file.query('story', second).thoughts;
  expect(chat).toMatchObject({ name: 'acme-1', inputTokens: 200, outputTokens: 20 });
  const { input } = file.query('thought', chat);
  expect(input).toHaveLength(2);
  expect(input[1].parts).toEqual([
    {
      type: 'text',
      text: expect.stringMatching(
        /^Step 2. My key is \[redacted:[\w:]+\], and my session is \[redacted:[\w:]+\].$/,
      ),
    },
    { type: 'picture', base64: SEEN.toString('base64') },
  ]);

  const clip = await file.export('mcap', {
    range: { fromNs: second.submittedNs, toNs: second.latest.timeNs },
  });
  expect(clip.notes).toEqual([expect.stringContaining('includes the agent’s reasoning')]);
  expect(storiesOf(await readWhole(clip.path)).at(-1)[0]).toEqual(stories[1][0]);
  const bare = await readWhole((await file.export('mcap', { reasoning: false })).path);
  expect(bare.query('extent').hasReasoning).toBe(false);
  for (const [format, reasoning, holdsIt] of [
    ['report', true, true],
    ['report', false, false],
    ['trace', true, false],
  ])
    expect(
      readFileSync((await file.export(format, { reasoning })).path, 'utf8').includes('The shelf is far.'),
    ).toBe(holdsIt);
  for (const hasReasoning of [true, undefined]) {
    const subject = { source: file.source, paths: [], markers: [] };
    const { files } = await makeExcerpt(subject, { hasReasoning }, new AbortController().signal);
    expect([...files.values()].join().includes('The shelf is far.')).toBe(hasReasoning === true);
  }

  const { path } = await file.export('parquet');
  const sql = `select action_ids, inferred, input_tokens from '${path}/reasoning/*.parquet' where kind = 'model' order by wall_time`;
  const rows = await runToEnd(peer('python'), [
    '-c',
    'import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))',
    sql,
  ]);
  expect(JSON.parse(rows.stdout)).toEqual([
    ['["move-1"]', true, 100],
    ['["move-2"]', true, 200],
  ]);
  const { runs, groups } = JSON.parse((await runStudio(['runs', tap.file, '--json'])).stdout);
  expect(runs[0].metrics).toMatchObject({ input_tokens: 300, output_tokens: 40 });
  expect(groups[0].metrics.model_s.mean).toBeGreaterThanOrEqual(0.1);
});
