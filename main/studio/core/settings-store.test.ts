import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { SettingsStore } from './settings-store.ts';

const VERSION_1 = join(ROOT, 'test/formats/settings-v1.json');

function fileWith(text) {
  const path = join(scratchFolder(), 'settings.json');
  writeFileSync(path, text);
  return path;
}

function update(store, change) {
  store.update(change);
  return store.saved;
}

it('opens version 1 whole', async () => {
  const path = fileWith('');
  copyFileSync(VERSION_1, path);
  const store = await SettingsStore.open(path);
  expect(store.problem).toBeUndefined();
  expect(store.current).toEqual(JSON.parse(readFileSync(VERSION_1, 'utf8')));
});

it('reads a file that was saved on Windows', async () => {
  const store = await SettingsStore.open(
    fileWith(`\ufeff${readFileSync(VERSION_1, 'utf8').replaceAll('\n', '\r\n')}`),
  );
  expect([store.problem, store.current.theme]).toEqual([undefined, 'dark']);
});

it('keeps what another studio saved meanwhile', async () => {
  const path = join(scratchFolder(), 'new folder', 'settings.json');
  const [first, second] = [await SettingsStore.open(path), await SettingsStore.open(path)];
  await update(first, () => ({ theme: 'light' }));
  await update(second, () => ({ preferences: { 'a/b': {} } }));
  expect((await SettingsStore.open(path)).current).toMatchObject({
    theme: 'light',
    preferences: { 'a/b': {} },
  });
});

it.each(['{"version": 1, "theme"', '{"version": 1, "theme": 3}'])(
  'sets %s aside instead of overwriting it',
  async (text) => {
    const path = fileWith(text);
    const store = await SettingsStore.open(path);
    await update(store, () => ({ theme: 'light' }));
    const aside = readdirSync(dirname(path)).find((name) => name.includes('unreadable'));
    expect(readFileSync(join(dirname(path), aside), 'utf8')).toBe(text);
    expect(store.problem.advice).toContain(aside);
  },
);

it('leaves a newer version’s file alone', async () => {
  const path = fileWith('{"version": 2}');
  const store = await SettingsStore.open(path);
  await update(store, () => ({ theme: 'light' }));
  expect(store.problem.title).toContain('newer');
  expect([store.current.theme, readFileSync(path, 'utf8')]).toEqual(['light', '{"version": 2}']);
});

it('saves what it could not before, once it can', async () => {
  const inTheWay = fileWith('');
  const path = join(inTheWay, 'settings.json');
  const store = await SettingsStore.open(path);
  await update(store, () => ({ theme: 'light' }));
  expect([store.current.theme, store.problem.title]).toEqual(['light', 'Settings could not be saved']);

  rmSync(inTheWay);
  await update(await SettingsStore.open(path), () => ({ hasSound: true }));
  await update(store, () => ({ operator: 'Ada' }));
  expect(store.problem).toBeUndefined();
  expect((await SettingsStore.open(path)).current).toMatchObject({
    theme: 'light',
    hasSound: true,
    operator: 'Ada',
  });
});

it('is not held up by the lock of a studio that died', async () => {
  const path = join(scratchFolder(), 'settings.json');
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 0, 0);
  await update(await SettingsStore.open(path), () => ({ theme: 'light' }));
  expect(readdirSync(dirname(path))).toEqual(['settings.json']);
});
