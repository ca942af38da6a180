import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { Recording } from '../recording.ts';

test.each(['always', false])(
  'the sample recording opens with its reasoning; from its tables: %s',
  async (usesTables) => {
    const file = await Recording.open(join(ROOT, 'test/formats/reasoning-v2.mcap'), { usesTables });
    onTestFinished(() => file.close());
    await file.read;
    expect(file.isFromTables).toBe(usesTables === 'always');
    const [last] = file.queries.ask('actions', { limit: 1 }, 'live').actions;
    expect(file.queries.ask('story', last, 'live').thoughts).toMatchObject([
      {
        kind: 'model',
        inputTokens: 200,
        isInferred: true,
        preview: expect.stringContaining('The shelf is far.'),
      },
      { kind: 'tool', isInferred: false },
      { kind: 'log', preview: 'Move 2 is over.' },
    ]);
  },
);
