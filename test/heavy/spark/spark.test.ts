import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sparkPeer } from '#test/support/environment.ts';
import { runStudio, runToEnd, scratchFolder } from '#test/support/processes.ts';

const PROGRAM = `
import json, sys
from pyspark.sql import SparkSession
spark = (SparkSession.builder.master('local[2]')
  .config('spark.driver.host', '127.0.0.1').config('spark.driver.bindAddress', '127.0.0.1')
  .config('spark.ui.enabled', 'false').getOrCreate())
rows = spark.read.parquet(sys.argv[1] + '/actions').selectExpr(
  'action_id', 'state', "get_json_object(params, '$')", 'ts_mono_ns').collect()
print(json.dumps([list(row) for row in rows]))`;

test('Spark reads the Parquet of several sources as one table', { timeout: 180_000 }, async () => {
  const [folder, python] = [scratchFolder(), sparkPeer('python')];
  const dataset = join(folder, 'fleet');
  const actions = [];
  for (const file of ['test/formats/recording-v1.mcap', 'test/cases/streaming-stamps.jsonl']) {
    const exported = await runStudio(['export', join(ROOT, file), '--format', 'parquet', '--out', dataset]);
    expect(exported.code, exported.stderr).toBe(0);
    actions.push(...JSON.parse((await runStudio(['info', join(ROOT, file), '--json'])).stdout).actions);
  }

  const env = { SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_PYTHON: python };
  const { code, stdout, stderr } = await runToEnd(python, ['-c', PROGRAM, dataset], env, folder);
  expect(code, stderr).toBe(0);
  const rows = JSON.parse(stdout.trim().split('\n').at(-1));
  expect(rows.map(([id, state]) => [id, state]).sort()).toEqual(
    actions.map(({ id, state }) => [id, state]).sort(),
  );
  for (const [, , params] of rows) expect(JSON.parse(params)).toBeTypeOf('object');
  expect(rows.map(([, , , stamp]) => stamp)).toContain(401973140);
});
