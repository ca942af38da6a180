import { dial, expect, openAsAgent, panel, test } from './fixtures.ts';

const object = (properties, required = []) => ({ type: 'object', properties, required });
const NUMBER = { type: 'number' };

async function consoleFor({ studio, scriptedWorld }, schema, $defs = {}) {
  const world = await scriptedWorld({ paramsSchemas: { act: schema }, manifest: { $defs } });
  const { page } = await studio();
  await dial(page, world.url);
  await openAsAgent(page);
  const sendButton = page.getByRole('button', { name: 'Send act' });
  /** Resolves with the params that the world received. */
  const send = async () => {
    const count = world.submitted.length;
    await sendButton.click();
    await expect.poll(() => world.submitted.length).toBe(count + 1);
    return world.submitted.at(-1).params;
  };
  return { world, page, send, sendButton, field: (label) => page.getByLabel(label, { exact: true }) };
}

test('invents no value for an untouched field, and keeps a typed 0 or false', async ({
  studio,
  scriptedWorld,
}) => {
  const schema = object({
    n: { ...NUMBER, default: 5 },
    list: { type: 'array', items: NUMBER },
    group: object({ x: NUMBER }, ['x']),
    flag: { type: 'boolean' },
    pin: { type: 'string', format: 'password' },
  });
  const { page, send, field } = await consoleFor({ studio, scriptedWorld }, schema);
  expect(await send()).toEqual({});

  await field('n').fill('0');
  await field('flag').selectOption('false');
  expect(await send()).toEqual({ n: 0, flag: false });

  await field('n').fill('');
  await field('flag').selectOption('');
  await field('Add group').click();
  await field('Remove group').click();
  expect(await send()).toEqual({});

  await test.step('a password is masked, and no preset keeps it', async () => {
    await expect(field('pin')).toHaveAttribute('type', 'password');
    await field('pin').fill('sesame');
    await field('n').fill('1');
    expect(await send()).toEqual({ n: 1, pin: 'sesame' });

    await page.getByRole('radio', { name: 'JSON' }).click();
    await expect(field('Params as JSON')).toContainText('"pin": "••••••••"');
    await field('Params as JSON').fill('{"n": 1, "pin": "•••"}');
    await expect(page.getByRole('button', { name: 'Send act' })).toBeDisabled();
    await field('Params as JSON').fill('{"n": 2, "pin": "••••••••"}');
    expect(await send()).toEqual({ n: 2, pin: 'sesame' });
    await field('Params as JSON').fill('{"n": 1, "pin": "other"}');
    expect(await send()).toEqual({ n: 1, pin: 'other' });

    await field('Presets').click();
    await field('Preset name').fill('Open');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: /^Open.*act/ }).click();
    expect(await send()).toEqual({ n: 1 });
  });
});

test('takes numbers key by key while data streams, and sends nothing half typed', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const { world, page, send, sendButton, field } = await consoleFor(
    { studio, scriptedWorld },
    object({ a_m: NUMBER, b_m: NUMBER }),
  );
  const stream = setInterval(() => world.send('state', { t_s: performance.now() }), 5);
  later(() => clearInterval(stream));

  for (const [label, text] of Object.entries({ a_m: '-0.05', b_m: '1e-3' })) {
    await field(label).click();
    for (const [index, key] of [...text].entries()) {
      await page.keyboard.type(key, { delay: 150 });
      await expect(field(label)).toHaveValue(text.slice(0, index + 1));
      await expect(field(label)).toBeFocused();
    }
  }
  expect(await send()).toEqual({ a_m: -0.05, b_m: 0.001 });

  await field('b_m').fill('1e-');
  await sendButton.click();
  await expect(panel(page, 'Actions').getByRole('alert')).toContainText('/b_m must be number');
  expect(world.submitted).toHaveLength(1);
});

test('has a usable field for anyOf with null, a tuple, a recursive $ref and the manifest’s $defs', async ({
  studio,
  scriptedWorld,
}) => {
  const $defs = {
    node: object({ name: { type: 'string' }, next: { $ref: '#/$defs/node' } }),
    gear: { enum: ['low', 'high'] },
    tangle: object(Object.fromEntries([...'abcde'].map((key) => [key, { $ref: '#/$defs/tangle' }])), [
      ...'abcde',
    ]),
  };
  const schema = object({
    maybe: { anyOf: [NUMBER, { type: 'null' }] },
    pair: { type: 'array', prefixItems: [{ type: 'string' }, NUMBER] },
    chain: { $ref: '#/$defs/node' },
    gear: { $ref: '#/$defs/gear' },
    tangle: { $ref: '#/$defs/tangle' },
    either: { anyOf: [NUMBER, { type: 'array' }] },
  });
  const { send, field } = await consoleFor({ studio, scriptedWorld }, schema, $defs);
  await field('maybe is null').check();
  await field('Add pair').click();
  await field('pair.0').fill('left');
  await field('pair.1').fill('2');
  await field('Add chain').click();
  await field('Add chain.next').click();
  await field('chain.next.name').fill('tail');
  await field('gear').selectOption('high');
  // Its required groups multiply, so it is edited as JSON.
  await field('Add tangle').click();
  await expect(field('tangle')).toHaveText('{}');
  await field('Remove tangle').click();
  await field('either').fill('[1, 2]');
  expect(await send()).toEqual({
    maybe: null,
    pair: ['left', 2],
    chain: { next: { name: 'tail' } },
    gear: 'high',
    either: [1, 2],
  });
});

test('carries a draft between the form and JSON, and never sends what the editor cannot read', async ({
  studio,
  scriptedWorld,
}) => {
  const { page, send, sendButton, field } = await consoleFor(
    { studio, scriptedWorld },
    object({ n: NUMBER }),
  );
  await field('n').fill('1');
  await page.getByRole('radio', { name: 'JSON' }).click();
  await expect(field('Params as JSON')).toContainText('"n": 1');
  await field('Params as JSON').fill('{"n": 2');
  await expect(sendButton).toBeDisabled();
  await field('Params as JSON').fill('{"n": 2, "more": true}');
  await page.getByRole('radio', { name: 'Form' }).click();
  await expect(field('n')).toHaveValue('2');
  await expect(field('more')).toHaveText('true');
  expect(await send()).toEqual({ n: 2, more: true });
});

test('cites the newest frame that the window drew as the basis', async ({ studio, scriptedWorld }) => {
  const { world, page, send } = await consoleFor({ studio, scriptedWorld }, object({}));
  await send();
  expect(world.submitted[0]).not.toHaveProperty('basis_ts_mono_ns');

  const ts_mono_ns = world.nowNs();
  world.send('state', { seen: 'this one' }, { ts_mono_ns });
  await expect(page.getByText('"this one"')).toBeVisible();
  await send();
  expect(world.submitted[1].basis_ts_mono_ns).toBe(ts_mono_ns);
});
