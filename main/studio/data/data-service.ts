import type { DataEvents } from './data-events.ts';
import type { IndexOptions } from '../../recording/index-cache.ts';
import { StoredSources } from './stored-sources.ts';
import { WorkerHome } from './worker-home.ts';
import { recordingService } from './recording-service.ts';
import { fileService } from './file-service.ts';
import { analysisService } from './analysis-service.ts';
import { libraryService } from './library-service.ts';
import { excerptService } from '../../bridges/awcp/excerpt-service.ts';

export type DataService = ReturnType<typeof createDataService>;

/** All that the data worker does, as services on one table of sources. */
export function createDataService(
  events: DataEvents,
  options: { indexes?: IndexOptions; logWorker?: URL } = {},
) {
  const sources = new StoredSources((id) => events.onRevised(id));
  const home = new WorkerHome(options.indexes);
  return {
    ...recordingService(sources, home),
    ...fileService(sources, home, events, options.logWorker),
    ...analysisService(sources, events),
    ...libraryService(sources, home),
    ...excerptService(sources),
    close: (id: string) => sources.close(id),
  };
}
