import type { IndexOptions } from '../../recording/index-cache.ts';
import type { DataHost } from './data-events.ts';
import { fileService } from './file-service.ts';
import { libraryService } from './library-service.ts';
import { recordingService } from './recording-service.ts';
import { sourceService } from './source-service.ts';
import { StoredSources } from './stored-sources.ts';
import { WorkerHome } from './worker-home.ts';

export type DataService = ReturnType<typeof createDataService>;

/** All that a data worker can do. The live worker is asked only to record and keep the library, and a file's only to read. */
export function createDataService(host: DataHost, options: { indexes?: IndexOptions; logWorker?: URL } = {}) {
  const sources = new StoredSources();
  const home = new WorkerHome(host, options.indexes);
  return {
    ...sourceService(sources, host),
    ...recordingService(sources, home),
    ...fileService(sources, home, host, options.logWorker),
    ...libraryService(home),
  };
}
