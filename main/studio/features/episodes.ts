import type { DatasetSubject, EpisodesApi } from '#shared/api/episodes.ts';
import { declined } from '#shared/base/problem.ts';
import { LiveSource } from '../../control/live-source.ts';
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
  let recounted: Promise<unknown> = Promise.resolve();
  /** The count toward an operator's goal follows the list's labels. Recounts keep their order. */
  function recount(id: string): Promise<void> {
    const done = recounted.then(async () => {
      const source = sources.find(id);
      if (!(source instanceof LiveSource)) return;
      const labels = await editsOf(id).labels();
      const { episodes } = await data.runJob('listEpisodes', [id], { home });
      const changed = episodes.filter((episode) => labels[episode.id]);
      source.teleop.relabelEpisodes(new Map(changed.map((each) => [each.number ?? each.id, each.outcome])));
    });
    recounted = done.catch(() => undefined);
    return done;
  }
  const idsOf = ({ source }: DatasetSubject) => (source === undefined ? [] : [source]);
  const inputOf = ({ source, runs }: DatasetSubject) => ({
    ...{ home, runs },
    name: source === undefined ? '' : sources.get(source).info.name,
  });
  const api = (): EpisodesApi => ({
    listEpisodes: (id) => data.runJob('listEpisodes', [id], { home }),
    reviewEpisodes: (id, ids) => data.runJob('reviewEpisodes', [id], { home, ids }),
    episodeLabels: async (id) => (sources.evidenceIdOf(id) === undefined ? {} : editsOf(id).labels()),
    async editEpisodes(id, edits) {
      await editsOf(id).add(edits);
      if (edits.some(({ outcome }) => outcome)) await recount(id);
    },
    async undoEpisodeEdit(id) {
      await editsOf(id).undo();
      await recount(id);
    },
    proposeDataset: (subject) => data.runJob('proposeDataset', idsOf(subject), inputOf(subject)),
    startDataset: (subject, terms) =>
      exports.follow('LeRobot dataset', terms.path, (path, options) =>
        data.runJob('dataset', idsOf(subject), { ...inputOf(subject), terms: { ...terms, path } }, options),
      ),
  });
  return { api };
}
