import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';

const AXE = new URL(import.meta.resolve('axe-core/axe.min.js'));

/** What axe finds in the elements that `within` selects, a line each. Only those lines leave the page. */
export async function violationsIn(page, within, { impacts = undefined, rules = undefined } = {}) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(readFileSync(AXE, 'utf8'));
  return page.evaluate(
    async (asked) => {
      const options = { runOnly: asked.rules, reporter: 'no-passes', selectors: false, preload: false };
      const { violations } = await globalThis.axe.run(asked.within, options);
      return violations
        .filter(({ impact }) => asked.impacts?.includes(impact) ?? true)
        .flatMap(({ id, nodes }) =>
          nodes.map(({ html, any, all, none }) =>
            [id, html, ...[...any, ...all, ...none].map(({ message }) => message)].join(' '),
          ),
        );
    },
    { within, impacts, rules },
  );
}

/** Only colours differ between the themes, so the second is checked for contrast alone. */
export async function expectAccessible(page, within = 'html') {
  for (const [colorScheme, rules] of [['light', ['color-contrast']], ['dark']]) {
    await page.emulateMedia({ colorScheme });
    const serious = await violationsIn(page, within, { impacts: ['serious', 'critical'], rules });
    expect.soft(serious, `axe, ${colorScheme}`).toEqual([]);
  }
}
