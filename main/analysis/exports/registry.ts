import type { ExportFormat } from '#shared/api/recordings.ts';
import { declined } from '#shared/base/problem.ts';
import type { Source } from '../../recording/source.ts';
import type { Exporter } from './export-run.ts';

interface Export extends ExportFormat {
  /** It has no way to say whose a message or a frame is, so sessions that overlap are refused. */
  isOfOneSession?: true;
  /** Whether it shows findings, so that every payload has to be checked. */
  showsFindings?: true;
  /** Each brings large libraries, so it is loaded when it is first used. */
  load: (source: Source) => Promise<Exporter>;
}

/** Foxglove and Rerun read such a file as it is, so a clip of it serves for them too. */
const foreignClip = async () => (await import('./foreign-clip.ts')).writeForeignClip;

export const EXPORTS: Export[] = [
  {
    id: 'mcap',
    title: 'Recording',
    suffix: '.mcap',
    about: 'A clip that the studio opens like any recording.',
    holdsReasoning: true,
    load: async ({ foreign }) => (foreign ? foreignClip() : (await import('./clip.ts')).writeClip),
  },
  {
    id: 'foxglove',
    title: 'Foxglove and Rerun',
    suffix: '.foxglove.mcap',
    about: 'MCAP in Foxglove’s schemas: images, clouds, transforms and JSON.',
    isOfOneSession: true,
    load: async ({ foreign }) => (foreign ? foreignClip() : (await import('./foxglove.ts')).writeFoxglove),
  },
  {
    id: 'trace',
    title: 'Wire trace',
    suffix: '.jsonl',
    about: 'The protocol’s trace format, a message a line.',
    needsAwp: true,
    isOfOneSession: true,
    load: async () => (await import('./trace.ts')).writeTrace,
  },
  {
    id: 'csv',
    title: 'CSV',
    suffix: '.csv',
    about: 'One channel of values, a row a frame and a column a value.',
    isOfOneSession: true,
    oneChannelOf: 'values',
    load: async () => (await import('./csv.ts')).writeCsv,
  },
  {
    id: 'mp4',
    title: 'MP4 video',
    suffix: '.mp4',
    about: 'One picture channel. Video is copied as it is, and still pictures are encoded by your ffmpeg.',
    isOfOneSession: true,
    oneChannelOf: 'pictures',
    load: async () => (await import('./mp4.ts')).writeMp4,
  },
  {
    id: 'parquet',
    title: 'Parquet dataset',
    suffix: '',
    about: 'A folder of tables: actions, steps and any reasoning. Many sessions can share it.',
    holdsReasoning: true,
    needsAwp: true,
    isDataset: true,
    load: async () => (await import('./parquet.ts')).writeParquet,
  },
  {
    id: 'script',
    title: 'Script',
    suffix: '.json',
    about: 'The agent’s actions, ticks and setpoints, which “awp-studio run” plays again.',
    needsAwp: true,
    needsManifest: true,
    load: async () => (await import('./script.ts')).writeScript,
  },
  {
    id: 'report',
    title: 'Incident report',
    suffix: '.html',
    about: 'One page with hashes, actions, findings, notes and stills.',
    holdsReasoning: true,
    showsFindings: true,
    load: async () => (await import('./report.ts')).writeReport,
  },
];

export function findExport(format: string): Export {
  const found = EXPORTS.find(({ id }) => id === format);
  if (!found)
    throw declined(`There is no export format “${format}”`, {
      detail: `The formats are: ${EXPORTS.map(({ id }) => id).join(', ')}.`,
    });
  return found;
}
