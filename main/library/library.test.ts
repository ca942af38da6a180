import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { perform } from '#test/support/random-session.ts';
import { dataService, incompressible, recordedSession } from '#test/support/recorded-session.ts';
import { createRunService } from '../analysis/runs/run-service.ts';
import { readRunTags } from './run-tags.ts';
import { readRunsSetup } from './runs-setup.ts';
import { clipOf, Markers } from './markers.ts';
import { RecordingFolder } from './recording-folder.ts';

const MIB = 2 ** 20;
const BUDGET = 16 * MIB;

async function studio(home = scratchFolder()) {
  const service = dataService();
  await service.openLibrary(home, BUDGET);
  const begin = (sourceId, ...whats) =>
    perform(
      recordedSession({ service, sourceId, place: 'library', isDemo: sourceId === 'demo' }),
      whats.map((what) => ({ what, waitMs: 10 })),
    );
  const entry = (id) => service.onDisk().entries.find((each) => each.id === id || each.keptAs === id);
  return { home, service, begin, entry };
}

function fill(session, mebibytes, waitMs = 100) {
  return Array.from({ length: mebibytes * 4 }, (_, index) => {
    session.wait(waitMs);
    return session.frame(incompressible(MIB / 4, index), { channel_id: 2 });
  });
}

describe('the budget', () => {
  it('drops the oldest unkept history first, and never a kept recording', async () => {
    const { service, begin, entry } = await studio();
    for (const id of ['kept', 'older', 'newer']) {
      const session = begin(id);
      if (id === 'kept') service.keepRecording(id, 'Mine');
      fill(session, id === 'kept' ? 20 : 5);
      await session.close();
    }
    fill(begin('live'), 8);

    expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET);
    expect(entry('kept').bytes).toBeGreaterThan(20 * MIB);
    expect(entry('older')).toBeUndefined();
    expect(entry('newer').bytes / MIB).toSatisfy((size) => size > 1 && size < 5);
    expect(entry('live')).toMatchObject({
      state: 'recording',
      bytes: expect.toSatisfy((size) => size > 8 * MIB),
    });
  });

  it('drops the demo’s history before any that is older', async () => {
    const { service, begin, entry } = await studio();
    const real = begin('real');
    fill(real, 8);
    await real.close();
    const { bytes } = entry('real');
    fill(begin('demo'), 30);

    expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET);
    expect(entry('real').bytes).toBe(bytes);
  });

  it('leaves a session that has lost its start readable, with its grants, open action and slow channel', async () => {
    const { begin, entry } = await studio();
    const session = begin('long', 'frame', 'submit');
    const times = fill(session, 40);
    expect(session.query('frame', { channel: '#2' }, times[3])).toBeUndefined();
    expect(session.query('frame', { channel: 'joints' }).frame.seq).toBe(1);
    const { fromNs } = session.query('extent');
    await session.close();

    const { info, query } = await readWhole(entry('long').path);
    expect(info).toMatchObject({
      complete: true,
      world: 'small',
      from_s: fromNs / 1e9,
      actions: [{ id: 'a1', state: 'executing' }],
    });
    expect(info.channels.find(({ name }) => name === '#2').frames).toBe(
      times.filter((timeNs) => timeNs >= fromNs).length,
    );
    expect(query('frame', { channel: 'joints' }).frame.seq).toBe(1);
  });

  it('deletes nothing while there is room, however many recordings are being made', async () => {
    const { begin, entry } = await studio();
    const earlier = begin('earlier');
    fill(earlier, 1);
    await earlier.close();
    for (let agent = 0; agent < 25; agent++) begin(`agent-${agent}`, 'frame');
    expect(entry('earlier').bytes).toBeGreaterThan(MIB);
  });

  it('says what a smaller one would delete, with its markers, and spares a recording that is open', async () => {
    const { home, service, begin, entry } = await studio();
    for (const id of ['open', 'marked', 'newest']) {
      const session = begin(id);
      fill(session, 3);
      await session.close();
    }
    await new Markers(home, 'marked').set({ id: 'm', timeNs: 1e9, note: '', createdAt: '' });
    await service.read('tab', entry('open').path);
    const before = service.onDisk().unkeptBytes;
    const deletion = await service.previewDeletion({ kind: 'budget', bytes: 3 * MIB });
    await service.setBudget(3 * MIB);
    expect(deletion).toEqual({
      bytes: before - service.onDisk().unkeptBytes,
      whole: 1,
      shortened: 1,
      markers: 1,
    });
    expect(entry('open').bytes).toBeGreaterThan(3 * MIB);
    await service.close('tab');
  });

  it('does not count a marker that a kept range has lost', async () => {
    const { home, service, begin, entry } = await studio();
    const session = begin('live');
    const times = fill(session, 1);
    const markers = ['stays', 'goes'].map((id) => ({ id, timeNs: times[2], note: '', createdAt: '' }));
    await service.keepRange('live', 'End', { fromNs: times[1] }, markers);
    const { id, path } = entry('End');
    const { source } = await readWhole(path);
    await new Markers(home, 'live', clipOf(source.store.header, source.endNs, path)).remove('goes');
    expect(await service.previewDeletion({ kind: 'delete', recordingId: id })).toMatchObject({ markers: 1 });
  });

  it('spares a range from the moment that it is chosen, and keeps none whose start has gone', async () => {
    const { service, begin, entry } = await studio();
    const session = begin('live');
    const times = fill(session, 8);
    const range = { fromNs: times[8], toNs: times[20] };
    service.chooseRange('live', range);
    fill(session, 6);
    await service.keepRange('live', 'Chosen', range, []);
    const { info } = await readWhole(entry('Chosen').path);
    expect(info.channels.find(({ name }) => name === '#2').frames).toBe(13);

    service.chooseRange('live', undefined);
    fill(session, 8);
    await expect(service.keepRange('live', 'Late', range, [])).rejects.toThrow('no longer held');
    expect(entry('Late')).toBeUndefined();
  });

  it('keeps a chosen range that has been forgotten, and then comes back within its size', async () => {
    const { service, begin, entry } = await studio();
    const session = begin('live');
    const times = fill(session, 2);
    service.chooseRange('live', { fromNs: times[0], toNs: times[4] });
    fill(session, 24);
    await eventually(() => expect(entry('The chosen range').durationNs).toBe(times[4] - times[0]));
    await eventually(() => {
      fill(session, 1);
      expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET);
    });
  });

  it('counts what another studio has since kept, stopped keeping or recorded', async () => {
    const { home, service, begin, entry } = await studio();
    const other = await studio(home);
    for (const id of ['oldest', 'kept']) {
      const session = other.begin(id);
      fill(session, 4);
      await session.close();
    }
    await service.library();
    const { bytes } = entry('oldest');
    other.service.keepRecording('kept', 'Theirs');
    const live = begin('live');
    fill(live, 6);
    expect(entry('oldest').bytes).toBe(bytes);

    await other.service.unkeepRecording('kept');
    fill(live, 4);
    expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET);
    expect(await service.library()).toEqual(service.onDisk());
  });

  it('lets a session begin before the library has been read, and then holds', async () => {
    const { home, begin } = await studio();
    const earlier = begin('earlier');
    fill(earlier, 8);
    await earlier.close();
    const service = dataService();
    const opened = service.openLibrary(home, BUDGET / 4);
    recordedSession({ service, sourceId: 'new', place: 'library' }).open();
    expect(service.onDisk().unkeptBytes).toBeGreaterThan(8 * MIB);
    await opened;
    expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET / 4);
  });

  it('takes effect as soon as it is lowered', async () => {
    const { service, begin } = await studio();
    fill(begin('live'), 12);
    await service.setBudget(BUDGET / 4);
    expect(service.onDisk().unkeptBytes).toBeLessThanOrEqual(BUDGET / 4);
  });
});

describe('the minutes around an e-stop', () => {
  it('are shielded from the budget, and then kept as a recording of their own', async () => {
    const { begin, entry } = await studio();
    const session = begin('live', 'frame');
    session.wait(600_000);
    const stopNs = session.notify('world.event', {
      event: 'e_stop_engaged',
      status_seq: 1,
      ts_mono_ns: session.timeNs,
    });
    const times = fill(session, 24, 1300);
    await eventually(() =>
      expect(entry('Around an e-stop')).toMatchObject({ durationNs: 240e9, outcome: { eStops: 1 } }),
    );
    const { info } = await readWhole(entry('Around an e-stop').path);
    expect(info.channels.find(({ name }) => name === '#2').frames).toBe(
      times.filter((timeNs) => timeNs <= stopNs + 120e9).length,
    );
  });

  async function stopOften(session, folder, count) {
    for (let stop = 0; stop < count; stop++) {
      for (const [at, event] of ['e_stop_engaged', 'e_stop_released'].entries())
        session.notify('world.event', { event, status_seq: 2 * stop + at + 1, ts_mono_ns: session.timeNs });
      fill(session, 2, 25_000);
      await eventually(() => expect(new RecordingFolder(folder).summary.holds).toEqual([]));
    }
    await session.close();
  }

  it('are kept without overlap, until they fill their quota', async () => {
    const { home, service, begin } = await studio();
    await stopOften(begin('live'), join(home, 'recordings', 'live'), 12);
    const { entries, incidentBytes, incidentQuotaBytes, keptBytes } = service.onDisk();
    const kept = entries.filter(({ isAutomatic }) => isAutomatic).reverse();
    expect([incidentQuotaBytes, keptBytes]).toEqual([BUDGET / 2, 0]);
    expect(incidentBytes).toSatisfy((bytes) => bytes >= BUDGET / 2 && bytes < BUDGET / 2 + 3 * MIB);
    for (const [at, { startedMs }] of kept.slice(1).entries())
      expect(startedMs).toBeGreaterThanOrEqual(kept[at].startedMs + kept[at].durationNs / 1e6 - 0.01);
  });

  it.for(['demo', 'kept'])('are not copied out of the %s recording', async (id) => {
    const { home, service, begin } = await studio();
    const session = begin(id);
    if (id === 'kept') service.keepRecording(id, 'Mine');
    await stopOften(session, join(home, 'recordings', id), 1);
    expect(service.onDisk().entries).toMatchObject([{ id }]);
  });

  it('are kept at the next launch if the studio died first', async () => {
    const { home, begin } = await studio();
    fill(begin('dead', 'e-stop'), 2);
    const folder = new RecordingFolder(join(home, 'recordings', 'dead'));
    const { pid } = spawnSync(process.execPath, ['--version']);
    folder.writeSummary({ ...folder.summary, writer: { ...folder.summary.writer, pid } });
    const { entry } = await studio(home);
    expect(entry('dead').state).toBe('interrupted');
    expect((await readWhole(entry('Around an e-stop').path)).query('moment').session.eStop).toBe('engaged');
  });
});

describe.runIf(process.platform === 'linux')('a recording’s writer', () => {
  it('is still alive after the wall clock has jumped', async () => {
    const { service, begin, entry } = await studio();
    fill(begin('live'), 1);
    vi.setSystemTime(Date.now() + 3600_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(entry('live').state).toBe('recording');
    expect(() => service.deleteRecording('live')).toThrow('still being made');
  });

  it('is not another program that has been given its process id', async () => {
    const { home, begin, entry } = await studio();
    fill(begin('dead'), 1);
    const folder = new RecordingFolder(join(home, 'recordings', 'dead'));
    folder.writeSummary({ ...folder.summary, writer: { ...folder.summary.writer, pid: process.ppid } });
    expect(entry('dead').state).toBe('interrupted');
  });
});

it('lists world, length, size and outcome, and keeps a range under a name', async () => {
  const { service, begin, entry } = await studio();
  const session = begin('run', 'submit', 'fail', 'submit', 'complete');
  await service.keepRange('run', '../The failure', { toNs: 25e6 }, []);
  expect(() => service.deleteRecording('run')).toThrow('still being made');
  await session.close();
  expect(entry('run')).toMatchObject({
    world: 'small',
    state: 'closed',
    durationNs: session.timeNs,
    outcome: { actions: 2, failed: 1 },
  });
  expect(entry('../The failure')).toMatchObject({ durationNs: 25e6, outcome: { actions: 1, failed: 1 } });
  expect(() => service.deleteRecording('..')).toThrow('no such recording');
});

it('leaves nothing of a world that was never reached', async () => {
  const { home, service } = await studio();
  const session = recordedSession({ service, place: 'library' });
  session.hangUp();
  await session.close();
  expect(readdirSync(join(home, 'recordings'))).toEqual([]);
});

it('opens the samples of version 1 of its own files', async () => {
  const home = scratchFolder();
  cpSync(join(ROOT, 'test/formats/home-v1'), home, { recursive: true });
  cpSync(join(ROOT, 'test/formats/recording-v1.mcap'), join(home, 'recordings/sample/0000000000000000.mcap'));
  expect((await studio(home)).entry('sample')).toMatchObject({
    keptAs: 'First reach',
    world: 'awp-sim',
    outcome: { actions: 2 },
  });
  expect(await new Markers(home, 'sample').list()).toMatchObject([{ timeNs: 5e8, note: 'Look here' }]);
  expect(await readRunsSetup(home)).toMatchObject({ metrics: [{ name: 'height' }], by: ['agent.version'] });
  // A run's id is part of the format, since its tags are filed under it.
  const { runs } = await createRunService().score(join(home, 'recordings/sample'), { metrics: [] });
  expect((await readRunTags(home)).get(runs[0].id)).toEqual(['first reach', 'reviewed']);
});

describe('markers', () => {
  const marker = (id, timeNs, note = '') => ({ id, timeNs, note, createdAt: '2026-01-01T00:00:00Z' });

  it('are filed by evidence, and lie over those that a clip carries', async () => {
    const home = scratchFolder();
    const markers = new Markers(home, '../a', {
      fromNs: 0,
      toNs: 9,
      markers: [marker('x', 2), marker('y', 3)],
    });
    await markers.set(marker('z', 1));
    await markers.set(marker('x', 2, 'edited'));
    await markers.remove('y');
    expect(await markers.list()).toEqual([marker('z', 1), marker('x', 2, 'edited')]);
    expect(await new Markers(home, 'b').list()).toEqual([]);
    expect(existsSync(join(home, 'a.json'))).toBe(false);
  });

  it('are listed by the clips that they lie in, and each clip removes and restores its own', async () => {
    const home = scratchFolder();
    const [whole, early, late] = [
      undefined,
      { fromNs: 0, toNs: 5 },
      { fromNs: 4, toNs: 9, markers: [marker('y', 5)] },
    ].map((clip) => new Markers(home, 'a', clip));
    const lists = () =>
      Promise.all([whole, early, late].map(async (each) => (await each.list()).map(({ id }) => id).join('')));
    await whole.set(marker('x', 1), marker('y', 5), marker('z', 8));
    expect(await lists()).toEqual(['xyz', 'xy', 'yz']);
    await early.remove('y');
    expect(await lists()).toEqual(['xyz', 'x', 'yz']);
    await early.set(marker('y', 5));
    expect(await lists()).toEqual(['xyz', 'xy', 'yz']);
    await whole.remove('y');
    expect(await lists()).toEqual(['xz', 'x', 'yz']);
  });

  it('of a newer studio are refused and left as they are', async () => {
    const home = scratchFolder();
    const markers = new Markers(home, 'a');
    await markers.set(marker('x', 1));
    const path = join(home, 'markers', readdirSync(join(home, 'markers'))[0]);
    writeFileSync(path, '{"version":2}');
    await expect(markers.set(marker('y', 2))).rejects.toThrow('Cannot read');
    expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
  });
});
