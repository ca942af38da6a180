// The layout of a LeRobot dataset, version 3.0.
import type { Columns } from '../analysis/exports/parquet-table.ts';
import { STATS } from './feature-stats.ts';

const CHUNK_FILES = 1000;
export const DATA_FILE_MB = 100;
export const VIDEO_FILE_MB = 200;
export const INFO_PATH = 'meta/info.json';

export interface Feature {
  dtype: 'float32' | 'int64' | 'bool' | 'video';
  shape: number[];
  names: string[] | null;
  info?: Record<string, unknown>;
}

export type FeatureTable = Record<string, Feature>;

export const scalar = (dtype: Feature['dtype']): Feature => ({ dtype, shape: [1], names: null });
export const vector = (names: string[]): Feature => ({ dtype: 'float32', shape: [names.length], names });

export const video = (width: number, height: number, fps: number): Feature => ({
  ...{ dtype: 'video', shape: [height, width, 3], names: ['height', 'width', 'channels'] },
  info: {
    ...{ 'video.height': height, 'video.width': width, 'video.channels': 3, 'video.fps': fps },
    ...{ 'video.codec': 'h264', 'video.pix_fmt': 'yuv420p', 'video.is_depth_map': false, has_audio: false },
  },
});

/** A channel's id is a world's text, and the key becomes a folder's name. Keys differ in more than case. */
export function cameraKeys(ids: string[]): string[] {
  const names = ids.map(
    (id) =>
      id
        .replace(/[^A-Za-z0-9]+/g, '_')
        .replace(/^_|_$/g, '')
        .slice(0, 64) || 'camera',
  );
  const isShared = new Set(names.map((name) => name.toLowerCase())).size < names.length;
  return names.map((name, at) => `observation.images.${name}${isShared ? `_${at + 1}` : ''}`);
}

export function filePlace(number: number) {
  const [chunk, file] = [Math.floor(number / CHUNK_FILES), number % CHUNK_FILES];
  const padded = (index: number) => String(index).padStart(3, '0');
  return { chunk, file, stem: `chunk-${padded(chunk)}/file-${padded(file)}` };
}

const KINDS = { float32: 'single', int64: 'integer', bool: 'flag' } as const;

/** A feature of one element is a plain column, and not a list. */
export const dataColumns = (features: FeatureTable): Columns =>
  Object.fromEntries(
    Object.entries(features).flatMap(([key, { dtype, shape }]) =>
      dtype === 'video' ? [] : [[key, shape[0] === 1 ? KINDS[dtype] : 'singles']],
    ),
  );

export function episodeColumns(features: FeatureTable): Columns {
  const columns: Columns = {
    ...{ episode_index: 'integer', tasks: 'texts', length: 'integer' },
    ...{ dataset_from_index: 'integer', dataset_to_index: 'integer' },
    ...{ 'awp/recording': 'text', 'awp/episode': 'text', 'awp/from_s': 'real', 'awp/outcome': 'text' },
  };
  const placed = ['data', 'meta/episodes'];
  for (const [key, { dtype }] of Object.entries(features)) {
    if (dtype === 'video') {
      placed.push(`videos/${key}`);
      for (const end of ['from', 'to']) columns[`videos/${key}/${end}_timestamp`] = 'real';
    }
    for (const stat of STATS) columns[`stats/${key}/${stat}`] = dtype === 'video' ? 'planes' : 'reals';
    columns[`stats/${key}/count`] = 'integers';
  }
  for (const folder of placed)
    for (const part of ['chunk', 'file']) columns[`${folder}/${part}_index`] = 'integer';
  return columns;
}

const pandasColumn = (name: string, pandas_type: string, numpy_type: string) => ({
  ...{ name, field_name: name, pandas_type, numpy_type, metadata: null },
});

/** LeRobot reads a task's text from the index of a pandas table. */
export const TASKS_METADATA = {
  pandas: JSON.stringify({
    index_columns: ['task'],
    column_indexes: [],
    columns: [pandasColumn('task_index', 'int64', 'int64'), pandasColumn('task', 'unicode', 'object')],
  }),
};

export const infoOf = (
  { fps, robot, features }: { fps: number; robot: string | undefined; features: FeatureTable },
  totals: Record<'episodes' | 'frames' | 'tasks', number>,
) => ({
  ...{ codebase_version: 'v3.0', robot_type: robot ?? null, fps },
  ...{ total_episodes: totals.episodes, total_frames: totals.frames, total_tasks: totals.tasks },
  ...{ chunks_size: CHUNK_FILES, data_files_size_in_mb: DATA_FILE_MB, video_files_size_in_mb: VIDEO_FILE_MB },
  splits: { train: `0:${totals.episodes}` },
  data_path: 'data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet',
  video_path: Object.values(features).some(({ dtype }) => dtype === 'video')
    ? 'videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4'
    : null,
  features,
});
