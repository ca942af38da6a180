import { expect, test } from '../fixtures.ts';

/** A feature that fails fails the test, and the others are still tried. */
export async function tryEach(features, tools) {
  for (const [name, use] of Object.entries(features))
    await test.step(name, () => use(tools)).catch((error) => expect.soft(error.stack, name).toBeUndefined());
}
