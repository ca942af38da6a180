// A recording's tables may be anyone's, with sound checksums and any content.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { withRecording } from '#main/analysis/recording.ts';
import { IndexCache } from '#main/recording/index-cache.ts';
import { PageStore } from '#main/recording/page-store.ts';
import { readWhole } from '../support/files.ts';
import { scratchFolder } from '../support/processes.ts';
import { perform } from '../support/random-session.ts';
import { recordedSession } from '../support/recorded-session.ts';
import { holds, PATIENT } from './holds.ts';
import { mutatedValue, place } from './mutations.ts';
import { everyPanelQuery } from '../support/panel-queries.ts';

const WHATS = ['frame', 'submit', 'frame', 'ping', 'progress', 'e-stop', 'fail', 'submit', 'frame'];
const AWKWARD_NUMBERS = [NaN, Infinity, -Infinity, -1, 0, 0.5, 3, 2 ** 31, 2 ** 53];

/** `change` gets each page and value that is written as the tables are saved. */
async function recordWith(change) {
  const session = perform(
    recordedSession(),
    WHATS.map((what) => ({ what, waitMs: 10 })),
  );
  const { write, snapshot } = PageStore.prototype;
  const saving = vi.spyOn(PageStore.prototype, 'snapshot').mockImplementation(function (save) {
    this.write = (content) => write.call(this, change(content));
    return snapshot.call(this, save);
  });
  await session.close().finally(() => saving.mockRestore());
  return session.place.file;
}

function damaged(content, at, number) {
  if (typeof content === 'string')
    return JSON.stringify(
      fc.sample(mutatedValue(fc.constant(JSON.parse(content)), 1), { seed: at, numRuns: 1 })[0],
    );
  const copy = Buffer.from(content);
  if (copy.length >= 8) copy.writeDoubleLE(number, 8 * (at % Math.floor(copy.length / 8)));
  return copy;
}

test('wrong tables cause no slip in a query, and change nothing that the records show', PATIENT, async () => {
  let writes = 0;
  const { info } = await readWhole(await recordWith((content) => (writes++, content)));
  const property = fc.asyncProperty(
    place,
    place,
    fc.constantFrom(...AWKWARD_NUMBERS),
    async (which, at, number) => {
      let count = 0;
      const path = await recordWith((content) =>
        count++ === which % writes ? damaged(content, at, number) : content,
      );
      const options = { usesTables: true, indexes: new IndexCache(scratchFolder(), { leastFileBytes: 1 }) };
      await withRecording(path, options, ({ queries }) => {
        for (const [name, args] of everyPanelQuery())
          try {
            queries.ask(name, args, 'live');
          } catch (error) {
            if (error instanceof TypeError || error instanceof RangeError) throw error;
          }
      });
      const { actions, channels, complete } = await withRecording(path, {}, summarizeFile);
      expect(info).toMatchObject({ actions, channels, complete });
    },
  );
  await holds(property, 25);
});
