// Our files, read by the tools that people will read them with.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFileRegistry, fromBinary, toJson } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decoderOf } from '#shared/codecs/registry.ts';
import { peer } from '../support/environment.ts';
import { fileCommand } from '../support/file-commands.ts';
import { readWhole } from '../support/files.ts';
import { moveTo, simForTest } from '../support/links.ts';
import { fileWith } from '../support/logs.ts';
import { runStudio, runToEnd, scratchFolder, startStudio } from '../support/processes.ts';
import { recordedSession } from '../support/recorded-session.ts';
import { smallManifest } from '../support/small-world.ts';

const inScratch = (name) => join(scratchFolder(), name);

async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  expect(code, stderr).toBe(0);
  return stdout;
}
const python = async (program, ...args) =>
  JSON.parse(await succeeds(runToEnd(peer('python'), ['-c', program, ...args])));
const exportAs = (file, format, out, ...more) =>
  succeeds(runStudio(['export', file, '--format', format, '--out', out, ...more]));

async function play(url, script) {
  const out = inScratch('run.mcap');
  await succeeds(runStudio(['run', url, '--script', fileWith(JSON.stringify(script)), '--out', out]));
  return out;
}

let depot, depotRun;
beforeAll(async () => {
  depot = await startStudio(['world', '--port', '0', '--mode', 'lockstep']);
  const far = { type: 'drive_to', params: { pose: { frame: 'world', p_m: [150, 0, 0], q: [0, 0, 0, 1] } } };
  depotRun = await play(depot.url, {
    embodiment: 'robot_01',
    task: 'Wait',
    steps: [{ tick: 4 }, { submit: far, expect: 'refused' }],
  });
});
afterAll(() => depot.stop());

test('Python’s mcap reads a recording and a clip of it, checksums and all', async () => {
  const program = `
import json, sys
from collections import Counter
from mcap.reader import make_reader
def read(path):
    reader = make_reader(open(path, 'rb'), validate_crcs=True)
    messages = list(reader.iter_messages())
    times = [message.log_time for _, _, message in messages]
    return {'counts': Counter(channel.topic for _, channel, _ in messages), 'rises': times == sorted(set(times)),
            'version': next(reader.iter_metadata()).metadata['format_version']}
print(json.dumps([read(path) for path in sys.argv[1:]]))`;
  const clip = inScratch('clip.mcap');
  await exportAs(depotRun, 'mcap', clip);
  const { channels } = JSON.parse(await succeeds(fileCommand('info', depotRun, '--json')));
  const counts = Object.fromEntries(
    channels.filter(({ frames }) => frames > 0).map(({ name, frames }) => [`channels/${name}`, frames]),
  );
  expect(counts['channels/camera']).toBe(5);
  expect(await python(program, depotRun, clip)).toMatchObject(
    Array(2).fill({ counts, rises: true, version: '2' }),
  );
});

test('DuckDB queries the Parquet of several sessions and worlds as one table', async () => {
  const dataset = inScratch('fleet');
  const sim = await simForTest('--mode', 'lockstep');
  const simRun = await play(sim.url, { embodiment: 'arm_01', steps: [{ submit: moveTo([0.05, 0, 0.4]) }] });
  for (const file of [simRun, depotRun]) await exportAs(file, 'parquet', dataset);
  const again = await runStudio(['export', simRun, '--format', 'parquet', '--out', dataset]);
  expect([again.code, again.stderr]).toEqual([2, expect.stringContaining('exists')]);

  const program = `
import duckdb, json, sys
duckdb.sql('set autoinstall_known_extensions = false')
rows = lambda sql: duckdb.sql(sql.replace('@', sys.argv[1])).fetchall()
print(json.dumps([
  rows("select world, type, state, reason, controller, observations->>'$.proprio' is not null from '@/actions/*.parquet' order by world"),
  rows("select world, count(*), max(tick), any_value(task), max(year(wall_time)) > 2020 from '@/steps/*.parquet' group by world order by world"),
  rows("select (observations->>'$.proprio.p_m[0]')::double, (ages_ns->>'$.proprio')::bigint from '@/steps/*.parquet' where world = 'awp-sim' order by step desc limit 1"),
  rows("select observations->>'$.camera.file' from '@/steps/*.parquet' where world = 'Depot' limit 1"),
]))`;
  const [actions, steps, [last], [[picture]]] = await python(program, dataset);
  expect(actions).toEqual([
    ['Depot', 'drive_to', 'rejected', 'AWP_ENVELOPE_EXCEEDED', 'awp-studio', true],
    ['awp-sim', 'move_to_pose', 'completed', null, 'awp-studio', true],
  ]);
  expect(steps).toEqual([
    ['Depot', 5, 4, 'Wait', true],
    ['awp-sim', steps[1][2] + 1, expect.any(Number), null, true],
  ]);
  expect(last).toEqual([expect.closeTo(0.05, 2), 0]);
  expect(existsSync(join(dataset, picture))).toBe(true);
});

test('Rerun turns the foxglove export into images, points and transforms', async () => {
  const [mcap, rrd, home] = [inScratch('run.mcap'), inScratch('run.rrd'), scratchFolder()];
  const rerun = (...args) =>
    succeeds(runToEnd(peer('rerun'), args, { HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home }));
  await exportAs(depotRun, 'foxglove', mcap);
  await rerun('analytics', 'disable');
  await rerun('mcap', 'convert', mcap, '--output', rrd);
  const chunks = await rerun('rrd', 'print', rrd);
  for (const [entity, column] of [
    ['/camera', 'EncodedImage:blob'],
    ['/camera/calibration', 'Pinhole:image_from_camera'],
    ['/depth', 'Image:buffer'],
    ['/lidar', 'Points3D:positions'],
    ['/tf', 'Transform3D:translation'],
  ])
    expect(chunks).toMatch(new RegExp(` ${entity} - .*${column}`));
});

test('the foxglove export opens again, with the pictures, points, sound and entities of its original', async () => {
  const out = inScratch('again.mcap');
  await exportAs(depotRun, 'foxglove', out);
  const [original, again] = [await readWhole(depotRun), await readWhole(out)];
  const last = (file, channel, kind) =>
    decoderOf(file.source.fold.channelAt(channel), kind)(file.query('frame', { channel }).frame.payload);
  expect(again.info).toMatchObject({ format: 'foreign_mcap', complete: true, notes: [] });
  expect(last(again, '/camera', 'picture')).toEqual(last(original, 'camera', 'picture'));
  expect(last(again, '/lidar', 'cloud').points).toEqual(last(original, 'lidar', 'cloud').points);
  expect(last(again, '/audio', 'audio')).toEqual(last(original, 'audio', 'audio'));
  const placed = [...last(original, 'scene', 'scene').entities.values()].filter(({ pose }) => pose);
  const { figures } = again.query('figures', { channel: '/scene/entities' });
  expect(figures.map(({ id, shapes }) => [id, shapes[0].pose.p_m])).toEqual(
    placed.map(({ id, pose }) => [id, pose.p_m]),
  );
});

test('a scene is a SceneUpdate by Foxglove’s own schema, which deletes what has left', async () => {
  const manifest = smallManifest();
  const [channel] = manifest.observation_channels;
  Object.assign(channel, { modality: 'text/event+json', schema: { fields: ['entities'] } });
  const pose = { frame: 'table', p_m: [1, 2, 3], q: [0, 0, 1, 0] };
  const crate = { id: 'crate', class: 'box', pose, size_m: [0.2, 0.4, 1], state: { color: '#f03' } };
  const session = recordedSession().open({ manifest });
  session.frame({ entities: [crate, { id: 'cup', pose }, { id: 'idea' }] });
  session.frame({ entities: [crate] });
  await session.close();
  const out = inScratch('scene.mcap');
  await exportAs(session.place.file, 'foxglove', out);

  const program = `
import json, sys
from foxglove.messages import SceneUpdate
from mcap.reader import make_reader
messages = list(make_reader(open(sys.argv[1], 'rb')).iter_messages())
print(json.dumps({'schema': SceneUpdate.get_schema().data.hex(), 'topics': [channel.topic for _, channel, _ in messages],
                  'updates': [message.data.hex() for schema, _, message in messages if schema.name == 'foxglove.SceneUpdate']}))`;
  const { schema, topics, updates } = await python(program, out);
  const files = fromBinary(FileDescriptorSetSchema, Buffer.from(schema, 'hex'));
  const type = createFileRegistry(files).getMessage('foxglove.SceneUpdate');
  const [first, second] = updates.map((hex) => toJson(type, fromBinary(type, Buffer.from(hex, 'hex'))));
  const drawn = {
    id: 'crate',
    frameId: 'table',
    cubes: [
      {
        pose: { position: { x: 1, y: 2, z: 3 }, orientation: { z: 1 } },
        size: { x: 0.2, y: 0.4, z: 1 },
        color: { r: 1, b: 0.2, a: 1 },
      },
    ],
    texts: [{ text: 'crate', pose: { position: { z: 3.5 } } }],
  };
  expect(first).toMatchObject({ entities: [drawn, { id: 'cup' }] });
  expect(second).toMatchObject({ entities: [drawn], deletions: [{ id: 'cup' }] });
  expect(topics).toEqual(expect.arrayContaining([`/${channel.id}`, `/${channel.id}/entities`]));
});

test('a report has the source’s hash and the pictures of its failure', async () => {
  const out = inScratch('report.html');
  await exportAs(depotRun, 'report', out);
  const page = readFileSync(out, 'utf8');
  expect(page).toContain(
    await python(
      'import hashlib, json, sys; print(json.dumps(hashlib.sha256(open(sys.argv[1], "rb").read()).hexdigest()))',
      depotRun,
    ),
  );
  expect(page.match(/data:image\/\w+/g)).toEqual([
    'data:image/jpeg',
    'data:image/jpeg',
    'data:image/png',
    'data:image/png',
  ]);
  expect(page).toContain('declared basis');
});
