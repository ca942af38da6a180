import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/environment.ts';

const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(ROOT, folder, name));
const PAGES = [...filesIn('.', '.md'), ...filesIn('docs', '.md')];

const proseOf = (page) => readFileSync(page, 'utf8').replace(/```.*?```/gs, '');

/** As GitHub names them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const LINKS = PAGES.flatMap((page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].map(([text, path, anchor]) => ({
    page,
    text,
    anchor,
    target: path ? join(dirname(page), path) : page,
  })),
);

test('every link of the manual leads to a file and a heading that exist', () => {
  const broken = LINKS.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(LINKS.filter(({ anchor }) => anchor).length).toBeGreaterThan(50);
  expect(broken.map(({ page, text }) => `${relative(ROOT, page)}: ${text}`)).toEqual([]);
});

test('the README lists every page, and every picture is on a page', () => {
  const inReadme = LINKS.filter(({ page }) => page === join(ROOT, 'README.md'));
  const missingFrom = (links, files) => files.filter((file) => !links.some(({ target }) => target === file));
  expect(missingFrom(inReadme, filesIn('docs', '.md'))).toEqual([]);
  expect(missingFrom(LINKS, filesIn('docs', '.png'))).toEqual([]);
});
