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

it('opens version 1 whole', () => {
  const path = fileWith('');
  copyFileSync(VERSION_1, path);
  const store = new SettingsStore(path);
  expect(store.problem).toBeUndefined();
  expect(store.current).toEqual(JSON.parse(readFileSync(VERSION_1, 'utf8')));
});

it('reads a file that was saved on Windows', () => {
  const store = new SettingsStore(
    fileWith(`\ufeff${readFileSync(VERSION_1, 'utf8').replaceAll('\n', '\r\n')}`),
  );
  expect([store.problem, store.current.theme]).toEqual([undefined, 'dark']);
});

it('keeps what another studio saved meanwhile', () => {
  const path = join(scratchFolder(), 'new folder', 'settings.json');
  const [first, second] = [new SettingsStore(path), new SettingsStore(path)];
  first.update(() => ({ theme: 'light' }));
  second.update(() => ({ preferences: { 'a/b': {} } }));
  expect(new SettingsStore(path).current).toMatchObject({ theme: 'light', preferences: { 'a/b': {} } });
});

it.each(['{"version": 1, "theme"', '{"version": 1, "theme": 3}'])(
  'sets %s aside instead of overwriting it',
  (text) => {
    const path = fileWith(text);
    const store = new SettingsStore(path);
    store.update(() => ({ theme: 'light' }));
    const aside = readdirSync(dirname(path)).find((name) => name.includes('unreadable'));
    expect(readFileSync(join(dirname(path), aside), 'utf8')).toBe(text);
    expect(store.problem.advice).toContain(aside);
  },
);

it('leaves a newer version’s file alone', () => {
  const path = fileWith('{"version": 2}');
  const store = new SettingsStore(path);
  store.update(() => ({ theme: 'light' }));
  expect(store.problem.title).toContain('newer');
  expect([store.current.theme, readFileSync(path, 'utf8')]).toEqual(['light', '{"version": 2}']);
});

it('saves what it could not before, once it can', () => {
  const inTheWay = fileWith('');
  const path = join(inTheWay, 'settings.json');
  const store = new SettingsStore(path);
  store.update(() => ({ theme: 'light' }));
  expect([store.current.theme, store.problem.title]).toEqual(['light', 'Settings could not be saved']);

  rmSync(inTheWay);
  new SettingsStore(path).update(() => ({ hasSound: true }));
  store.update(() => ({ operator: 'Ada' }));
  expect(store.problem).toBeUndefined();
  expect(new SettingsStore(path).current).toMatchObject({ theme: 'light', hasSound: true, operator: 'Ada' });
});

it('is not held up by the lock of a studio that died', () => {
  const path = join(scratchFolder(), 'settings.json');
  mkdirSync(`${path}.lock`);
  utimesSync(`${path}.lock`, 0, 0);
  new SettingsStore(path).update(() => ({ theme: 'light' }));
  expect(readdirSync(dirname(path))).toEqual(['settings.json']);
});
