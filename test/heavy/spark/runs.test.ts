import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serveBuckets } from '#test/support/buckets.ts';
import { CLI, ROOT, sparkPeer } from '#test/support/environment.ts';
import { runStudio, runToEnd, scratchFolder } from '#test/support/processes.ts';
import { recordSeeds } from '#test/support/scored-runs.ts';

const SCORING = ['--metric', 'miss=last(joints.distance_m)', '--success', 'last(joints.distance_m) < 0.1'];
const LOCAL = ['spark.driver.host=127.0.0.1', 'spark.driver.bindAddress=127.0.0.1', 'spark.ui.enabled=false'];

test(
  'the example job gets from a bucket the numbers that one machine gets',
  { timeout: 300_000 },
  async () => {
    const [root, folder] = [scratchFolder(), scratchFolder()];
    const local = join(root, 'fleet/2026');
    for (const [version, stepM] of [
      ['1.0', 0.004],
      ['1.1', 0.013],
    ])
      for (const day of [0, 1, 2]) {
        const seeds = [0, 1, 2, 3, 4].map((seed) => 5 * day + seed);
        await recordSeeds(
          join(local, `day ${day}`, `${version}.mcap`),
          version,
          seeds,
          (seed) => seed * stepM,
        );
      }
    writeFileSync(join(local, 'broken.mcap'), 'not a recording');
    const alone = JSON.parse(
      (await runStudio(['runs', local, ...SCORING, '--by', 'agent.version', '--json'])).stdout,
    );
    expect(alone.groups.map(({ successes }) => successes)).toEqual([15, 8]);

    const python = sparkPeer('python');
    const env = {
      ...(await serveBuckets(root, onTestFinished)).env,
      SPARK_LOCAL_IP: '127.0.0.1',
      PYSPARK_PYTHON: python,
      PYSPARK_DRIVER_PYTHON: python,
    };
    const job = [
      join(ROOT, 'examples/spark/score_runs.py'),
      's3://fleet/2026',
      join(folder, 'scores'),
      ...SCORING,
    ];
    const flags = ['--files-per-task', '2', '--studio', `"${process.execPath}" "${CLI}"`];
    const settings = ['--master', 'local[2]', ...LOCAL.flatMap((setting) => ['--conf', setting])];
    const { code, stdout, stderr } = await runToEnd(
      sparkPeer('spark-submit'),
      [...settings, ...job, ...flags],
      env,
      folder,
    );

    expect(`${stdout}${stderr}`).toContain('s3://fleet/2026/broken.mcap was not exported');
    expect(code).toBe(1);
    const { versions, actions } = JSON.parse(/^{$.*^}$/ms.exec(stdout)[0]);
    expect(versions).toEqual([
      { agent_version: null, runs: 1, successes: 0, mean_miss: null },
      ...alone.groups.map(({ key, runs, successes, metrics }) => ({
        ...{ agent_version: key['agent.version'], runs, successes },
        mean_miss: expect.closeTo(metrics.miss.mean, 12),
      })),
    ]);
    expect(actions).toEqual(
      ['1.0', '1.1'].map((agent_version) => ({
        agent_version,
        type: 'wave',
        state: 'completed',
        actions: 15,
        seeds: 15,
      })),
    );
  },
);
