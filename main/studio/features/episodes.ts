import type { DatasetSubject, EpisodesApi } from '#shared/api/episodes.ts';
import { declined } from '#shared/base/problem.ts';
import { EpisodeEdits } from '../../datasets/episode-edits.ts';
import type { Core } from '../core/feature.ts';
import type { ExportJobs } from './export-jobs.ts';

/** Episodes are read in jobs, so that a list that grows during a drive never holds up the driving view. */
export function episodesFeature({ home, data, sources }: Core, exports: ExportJobs) {
  function editsOf(id: string): EpisodeEdits {
    const evidenceId = sources.evidenceIdOf(id);
    if (evidenceId === undefined)
      throw declined('Too little of the file has been read to change its episodes');
    return new EpisodeEdits(home, evidenceId);
  }
  const idsOf = ({ source }: DatasetSubject) => (source === undefined ? [] : [source]);
  const inputOf = ({ source, runs }: DatasetSubject) => ({
    ...{ home, runs },
    name: source === undefined ? '' : sources.get(source).info.name,
  });
  const api = (): EpisodesApi => ({
    listEpisodes: (id) => data.runJob('listEpisodes', [id], { home }),
    reviewEpisodes: (id, ids) => data.runJob('reviewEpisodes', [id], { home, ids }),
    editEpisodes: (id, edits) => editsOf(id).add(edits),
    undoEpisodeEdit: (id) => editsOf(id).undo(),
    proposeDataset: (subject) => data.runJob('proposeDataset', idsOf(subject), inputOf(subject)),
    startDataset: (subject, terms) =>
      exports.follow('LeRobot dataset', terms.path, (path, options) =>
        data.runJob('dataset', idsOf(subject), { ...inputOf(subject), terms: { ...terms, path } }, options),
      ),
  });
  return { api };
}
