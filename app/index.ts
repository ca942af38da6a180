// What `import … from 'awp-studio'` gives. Each function loads its own code when it is first called.
import { explained, StudioError } from '#main/api/studio-error.ts';
import type * as Api from '#main/api/types/index.ts';
import { ActionFailure } from '#main/awp/host/world.ts';
import { ENTRIES } from './commands/entries.ts';

const api: typeof Api = {
  StudioError,
  ActionFailure,
  openRecording: (pathOrUrl, { signal } = {}) =>
    explained(async () => {
      const { openRecording } = await import('#main/api/open-recording.ts');
      return openRecording(pathOrUrl, ENTRIES.apiWorker, signal);
    }, signal),
  scoreRuns: (paths, options = {}) =>
    explained(async () => {
      const { scoreRunsForApi } = await import('#main/api/score-runs.ts');
      return scoreRunsForApi(paths, options, ENTRIES.dataWorker);
    }, options.signal),
  connect: (url, options = {}) =>
    explained(async () => {
      const { connect } = await import('#main/api/connect.ts');
      return connect(String(url), options, ENTRIES.dataWorker);
    }, options.signal),
  serveWorld: (world, options = {}) =>
    explained(async () => (await import('#main/api/serve-world.ts')).serveWorld(world, options)),
};

export const { openRecording, scoreRuns, connect, serveWorld } = api;
export { ActionFailure, StudioError };
