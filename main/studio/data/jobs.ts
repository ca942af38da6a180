// The work that runs in a job worker. Each job loads only the code that it needs.
import type { ChosenRun, DatasetTerms } from '#shared/api/episodes.ts';
import type { ExportRequest } from '#shared/api/recordings.ts';
import type { ExcerptChoices } from '#shared/api/review.ts';
import { declined } from '#shared/base/problem.ts';
import type { Marker } from '#shared/data/marker.ts';
import { packComparison, type ComparisonOptions } from '#shared/model/comparison.ts';
import type { ExportSubject } from '../../analysis/exports/export-run.ts';
import { findExport } from '../../analysis/exports/registry.ts';
import type { PendingClip } from '../../library/recording-folder.ts';
import { carriedModel } from '../../recording/carried-robots.ts';
import type { IndexOptions } from '../../recording/index-cache.ts';
import { packModel, storedModel, storeModel, unpackModel } from '../../recording/model-file.ts';

export interface JobContext {
  /** Each source that the job was given, as it stood then. */
  subject(at?: number): ExportSubject;
  signal: AbortSignal;
  onProgress: (share: number) => void;
}

/** Without runs, it is of the job's one source. */
interface DatasetInput {
  home: string;
  runs?: ChosenRun[];
  name: string;
}

async function datasetSources(job: JobContext, { runs, name }: DatasetInput) {
  const { openSource, runSources } = await import('../../datasets/dataset-sources.ts');
  return runs ? runSources(runs, job.signal) : [openSource(job.subject(), name)];
}

export const JOBS = {
  /** Resolves with notes on what was left out. */
  async export(job: JobContext, { request, markers }: { request: ExportRequest; markers: Marker[] }) {
    const { exportSource } = await import('../../analysis/exports/export-source.ts');
    const write = (subject: ExportSubject) =>
      exportSource({ ...subject, markers }, request, job.signal, job.onProgress);
    const { source, unverifiedAddress } = job.subject();
    if (unverifiedAddress === undefined || !findExport(request.format).showsFindings)
      return write(job.subject());
    // A report is evidence, so it trusts no tables that came with the file.
    const { withRecording } = await import('../../analysis/recording.ts');
    return withRecording(unverifiedAddress, { signal: job.signal }, (whole) => {
      whole.source.borrow = source.borrow;
      return write(whole.subject());
    });
  },

  async listEpisodes(job: JobContext, { home }: { home: string }) {
    const { listEpisodes } = await import('../../datasets/episode-list.ts');
    return listEpisodes(job.subject(), home, job.signal);
  },

  async reviewEpisodes(job: JobContext, { home, ids }: { home: string; ids: string[] }) {
    const { reviewEpisodes } = await import('../../datasets/episode-list.ts');
    return reviewEpisodes(job.subject(), ids, home, job.signal);
  },

  async proposeDataset(job: JobContext, input: DatasetInput) {
    const { proposeDataset } = await import('../../datasets/export-dataset.ts');
    return proposeDataset(await datasetSources(job, input), input.home, job.signal);
  },

  async dataset(job: JobContext, { terms, ...input }: DatasetInput & { terms: DatasetTerms }) {
    const { exportDataset } = await import('../../datasets/export-dataset.ts');
    return exportDataset(await datasetSources(job, input), terms, { ...job, home: input.home });
  },

  async compare(job: JobContext, choice: ComparisonOptions) {
    const { compareRuns } = await import('../../analysis/queries/compare-runs.ts');
    const [a, b] = [job.subject(0), job.subject(1)];
    const [sessionA, sessionB] = [a, b].map(({ file }) => file?.sessions?.shown?.ref);
    return packComparison(
      await compareRuns(a.source, b.source, job.signal, { ...choice, sessionA, sessionB }),
    );
  },

  async excerpt(job: JobContext, choices: ExcerptChoices) {
    const { makeExcerpt } = await import('../../bridges/awcp/excerpt.ts');
    return makeExcerpt(job.subject(), choices, job.signal);
  },

  async keepRange(
    job: JobContext,
    {
      home,
      clip,
      markers,
    }: { home: string; clip: Partial<PendingClip> & { name: string }; markers: Marker[] },
  ) {
    const { keepRange } = await import('../../library/keep-range.ts');
    const subject = { ...job.subject(), markers };
    return keepRange(home, subject, { fromNs: subject.source.fromNs, toNs: Infinity, ...clip }, job.signal);
  },

  async keepFromDisk(
    job: JobContext,
    { home, path, clip }: { home: string; path: string; clip: PendingClip },
  ) {
    const { keepFromDisk } = await import('../../library/keep-range.ts');
    return keepFromDisk(home, path, clip, job.signal);
  },

  async addModel(_: JobContext, { home, paths, urdf }: { home: string; paths: string[]; urdf?: string }) {
    const { readModel } = await import('../../robots/read-model.ts');
    const model = await readModel(paths, urdf);
    return { model: await storeModel(home, packModel(model)), name: model.name };
  },

  /** One that a recording carries is stored, since the user may go on to bind it to the world. */
  async robotModel(job: JobContext, { home, hash }: { home: string; hash: string }) {
    const own = await storedModel(home, hash);
    const bytes = own ?? carriedModel(job.subject().source, hash);
    if (!bytes) throw declined('The robot’s model is no longer stored', { advice: 'Add it again.' });
    const model = unpackModel(bytes);
    if (!own) await storeModel(home, bytes);
    return model;
  },

  async verifyTables(
    { signal }: JobContext,
    { home, path, indexes }: { home: string; path: string; indexes: IndexOptions | undefined },
  ) {
    const { verifyTables } = await import('../../analysis/recording.ts');
    const { placesIn } = await import('./home-places.ts');
    return verifyTables(path, { ...placesIn(home, indexes), signal });
  },
} satisfies Record<string, (job: JobContext, input: never) => Promise<unknown>>;

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
