// Writes episodes to a LeRobot dataset as they come.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MIB } from '#shared/base/limits.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import { findFfmpeg, INSTALL_FFMPEG } from '../analysis/exports/ffmpeg.ts';
import { ParquetTable, type Columns, type Row } from '../analysis/exports/parquet-table.ts';
import type { Pace } from '../system/time-slice.ts';
import type { EpisodeTable } from './episode-table.ts';
import { FeatureStats } from './feature-stats.ts';
import * as Format from './lerobot-format.ts';
import { evenSize, VideoFile } from './video-file.ts';

/** LeRobot finds a picture by a 32-bit time in its file, which is too coarse after about twice this. */
const LONGEST_FILE_S = 1000;
const MOST_FILE_EPISODES = 500;

export interface EpisodeLabels {
  task: string;
  recording: string;
  name: string;
  outcome: string;
}

/** The files that share a number. They end together, so that only their episodes' rows are held. */
interface Shard {
  place: ReturnType<typeof Format.filePlace>;
  data: ParquetTable<Columns>;
  videos: Map<string, VideoFile>;
  episodes: Record<string, unknown>[];
  frames: number;
}

const keysOf = ({ cameras }: EpisodeTable) => Format.cameraKeys(cameras.map(({ channel }) => channel.id));

/** The features that a dataset of this episode has. */
export function featuresOf(table: EpisodeTable, fps: number): Format.FeatureTable {
  const { state, action, ages, cameras } = table;
  const videos = keysOf(table).map((key, at) => {
    const [size = ''] = cameras[at]?.forms.keys() ?? [];
    const [width = 0, height = 0] = size.split('×').map(Number).map(evenSize);
    return [key, Format.video(width, height, fps)] as const;
  });
  const counters = ['frame_index', 'episode_index', 'index', 'task_index'];
  return {
    action: Format.vector(action.names),
    ...(state.names.length > 0 && { 'observation.state': Format.vector(state.names) }),
    ...Object.fromEntries(videos),
    // LeRobot would give a policy any key that begins with `observation`.
    ...(ages.names.length > 0 && { 'awp.observation_age_s': Format.vector(ages.names) }),
    intervention: Format.scalar('bool'),
    timestamp: Format.scalar('float32'),
    ...Object.fromEntries(counters.map((key) => [key, Format.scalar('int64')])),
  };
}

export class LerobotWriter {
  readonly features: Format.FeatureTable;
  episodes = 0;
  frames = 0;
  readonly #folder: string;
  readonly #fps: number;
  readonly #robot: string | undefined;
  readonly #signal: AbortSignal;
  readonly #tasks = new Map<string, number>();
  readonly #stats = new Map<string, FeatureStats>();
  #shards = 0;
  #shard: Shard | undefined;

  constructor(folder: string, terms: Parameters<typeof Format.infoOf>[0], signal: AbortSignal) {
    [this.#folder, this.#fps, this.#robot, this.#signal] = [folder, terms.fps, terms.robot, signal];
    this.features = terms.features;
  }

  /** The episode has the dataset's features. */
  async add(table: EpisodeTable, labels: EpisodeLabels, pace: Pace, onProgress: (share: number) => void) {
    const shard = await this.#shardFor(table);
    const { length, timesNs } = table;
    const row: Record<string, unknown> = {
      ...{ episode_index: this.episodes, tasks: [labels.task], length },
      ...{ dataset_from_index: this.frames, dataset_to_index: this.frames + length },
      ...{ 'awp/recording': labels.recording, 'awp/episode': labels.name, 'awp/outcome': labels.outcome },
      'awp/from_s': (timesNs[0] ?? 0) / 1e9,
    };
    for (const folder of ['data', 'meta/episodes', ...keysOf(table).map((key) => `videos/${key}`)])
      [row[`${folder}/chunk_index`], row[`${folder}/file_index`]] = [shard.place.chunk, shard.place.file];
    shard.episodes.push(row);
    await this.#addVideos(shard, table, row, onProgress);
    await this.#addRows(shard, table, labels.task, row, pace);
    shard.frames += length;
    this.frames += length;
    this.episodes += 1;
  }

  async finish(): Promise<void> {
    await this.#endShard();
    const [{ features, episodes, frames }, folder] = [this, this.#folder];
    const columns = { task_index: 'integer', task: 'text' } as const;
    const tasks = new ParquetTable(join(folder, 'meta/tasks.parquet'), columns, Format.TASKS_METADATA);
    for (const [task, task_index] of this.#tasks) await tasks.add({ task_index, task });
    await tasks.finish();
    const stats = [...this.#stats].map(([key, each]) => [key, each.figures(this.#isVideo(key))]);
    const totals = { episodes, frames, tasks: this.#tasks.size };
    const info = Format.infoOf({ fps: this.#fps, robot: this.#robot, features }, totals);
    await writeFile(join(folder, 'meta/stats.json'), JSON.stringify(Object.fromEntries(stats), null, 2));
    await writeFile(join(folder, Format.INFO_PATH), JSON.stringify(info, null, 2));
  }

  /** Resolves once nothing writes to the folder any more. */
  async abandon(): Promise<void> {
    await Promise.all([...(this.#shard?.videos.values() ?? [])].map((file) => file.abandon()));
  }

  #isVideo = (key: string) => this.features[key]?.dtype === 'video';

  #count(row: Record<string, unknown>, key: string, columns: ArrayLike<number>[], frames: number): void {
    this.#stats.set(key, (this.#stats.get(key) ?? new FeatureStats()).add(columns, frames));
    const own = new FeatureStats().add(columns, frames).figures(this.#isVideo(key));
    for (const [stat, value] of Object.entries(own)) row[`stats/${key}/${stat}`] = value;
  }

  async #addRows(shard: Shard, table: EpisodeTable, task: string, row: Record<string, unknown>, pace: Pace) {
    const { length } = table;
    if (!this.#tasks.has(task)) this.#tasks.set(task, this.#tasks.size);
    const column = (valueAt: (frame: number) => number) => [Array.from({ length }, (_, at) => valueAt(at))];
    const values = Object.entries<ArrayLike<number>[]>({
      action: table.action.columns,
      'observation.state': table.state.columns,
      'awp.observation_age_s': table.ages.columns,
      intervention: column((frame) => Number(table.isDriven[frame])),
      timestamp: column((frame) => frame / this.#fps),
      frame_index: column((frame) => frame),
      episode_index: column(() => this.episodes),
      index: column((frame) => this.frames + frame),
      task_index: column(() => this.#tasks.get(task) ?? 0),
    }).filter(([, columns]) => columns.length > 0);
    for (const [key, columns] of values) this.#count(row, key, columns, length);
    for (let frame = 0; frame < length; frame++) {
      const cells: Row<Columns> = {};
      for (const [key, columns] of values)
        cells[key] = columns.length === 1 ? columns[0]?.[frame] : columns.map((each) => each[frame] ?? NaN);
      await shard.data.add(Object.assign(cells, { intervention: table.isDriven[frame] }));
      if (pace.isDue()) await pace.rest();
    }
  }

  async #addVideos(
    { videos, place }: Shard,
    table: EpisodeTable,
    row: Record<string, unknown>,
    onProgress: (share: number) => void,
  ): Promise<void> {
    const [{ cameras, length }, keys] = [table, keysOf(table)];
    let written = 0;
    for (const [at, camera] of cameras.entries()) {
      const [key = '', ffmpeg, [decoder = '']] = [keys[at], findFfmpeg(), camera.forms.values()];
      if (!ffmpeg)
        throw declined(`It takes ffmpeg to put “${camera.channel.id}” in a dataset`, {
          detail: 'Its pictures have to be encoded, and no ffmpeg was found.',
          advice: INSTALL_FFMPEG,
        });
      const path = join(this.#folder, 'videos', key, `${place.stem}.mp4`);
      const file = videos.get(key) ?? new VideoFile(ffmpeg, path, decoder, this.#fps, this.#signal);
      videos.set(key, file);
      row[`videos/${key}/from_timestamp`] = file.frames / this.#fps;
      row[`videos/${key}/to_timestamp`] = (file.frames + length) / this.#fps;
      const adding = file.add(
        camera.files(camera.picks, ffmpeg, this.#signal),
        length,
        () => onProgress(++written / (length * cameras.length)),
        (colours) => this.#count(row, key, colours, length),
      );
      await encoding(key, adding);
    }
  }

  async #shardFor(table: EpisodeTable): Promise<Shard> {
    const { frames = 0, episodes = [], videos } = this.#shard ?? {};
    const width = Object.values(this.features).reduce((sum, { names }) => sum + (names?.length ?? 1), 0);
    const isFull =
      episodes.length >= MOST_FILE_EPISODES ||
      4 * width * frames > Format.DATA_FILE_MB * MIB ||
      keysOf(table).some((key, at) => {
        const [file, [decoder] = []] = [videos?.get(key), table.cameras[at]?.forms.values()];
        const isLong = frames + table.length > LONGEST_FILE_S * this.#fps;
        return file && (isLong || file.decoder !== decoder || file.bytes > Format.VIDEO_FILE_MB * MIB);
      });
    if (isFull) await this.#endShard();
    if (this.#shard) return this.#shard;
    const place = Format.filePlace(this.#shards++);
    const path = join(this.#folder, 'data', `${place.stem}.parquet`);
    const data = new ParquetTable(path, Format.dataColumns(this.features));
    return (this.#shard = { place, data, videos: new Map(), episodes: [], frames: 0 });
  }

  async #endShard(): Promise<void> {
    if (!this.#shard) return;
    const { place, data, videos, episodes } = this.#shard;
    await Promise.all([data.finish(), ...[...videos].map(([key, file]) => encoding(key, file.finish()))]);
    const path = join(this.#folder, 'meta/episodes', `${place.stem}.parquet`);
    const table = new ParquetTable(path, Format.episodeColumns(this.features));
    for (const row of episodes) await table.add(row as Row<Columns>);
    await table.finish();
    this.#shard = undefined;
  }
}

const encoding = (key: string, work: Promise<void>) =>
  work.catch((error: unknown) => {
    throw declined(`Cannot encode ${key}`, { detail: messageOf(error) });
  });
