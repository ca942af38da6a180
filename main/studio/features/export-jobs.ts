import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import type { ExportsApi } from '#shared/api/engine.ts';
import type { ExportFormat, ExportJob, ExportRequest } from '#shared/api/recordings.ts';
import { toProblem } from '#shared/base/problem.ts';
import type { Marker } from '#shared/data/marker.ts';
import { EXPORTS, findExport } from '../../analysis/exports/registry.ts';
import { resolveTyped } from '../../system/typed-path.ts';
import type { Core } from '../core/feature.ts';
import type { JobOptions } from '../data/data-client.ts';

const FORMATS: ExportFormat[] = EXPORTS.map(({ load, ...format }) => format);

type Needs = Pick<Core, 'data' | 'sources' | 'changed'>;

/** The exports under way and just finished. They belong to the engine, so they outlast a window. */
export class ExportJobs {
  /** Where an export goes unless its path says otherwise. */
  readonly #folder = [join(homedir(), 'Downloads')].find(existsSync) ?? homedir();
  readonly #core: Needs;
  readonly #jobs = new Map<string, ExportJob>();
  readonly #running = new Map<string, { ended: Promise<void>; cancellation: AbortController }>();

  constructor(core: Needs) {
    this.#core = core;
  }

  get state() {
    return { exportFormats: FORMATS, exports: [...this.#jobs.values()], exportFolder: this.#folder + sep };
  }

  api(): ExportsApi {
    return {
      startExport: (id, request) => this.start(id, request, this.#core.sources.markersOf(id)),
      dismissExport: (jobId) => this.#dismiss(jobId),
    };
  }

  start(sourceId: string, request: ExportRequest, markers: Marker[]): string {
    return this.follow(findExport(request.format).title, request.path, (path, options) =>
      this.#core.data.runJob(
        'export',
        [sourceId],
        { request: { ...request, path }, markers },
        { ...options, fromNs: request.range?.fromNs },
      ),
    );
  }

  /** `write` resolves with its notes. */
  follow(
    title: string,
    typedPath: string,
    write: (path: string, options: JobOptions) => Promise<string[]>,
  ): string {
    const [id, path] = [randomUUID(), resolveTyped(typedPath.trim(), this.#folder)];
    this.#jobs.set(id, { id, title, path, progress: 0 });
    this.#core.changed();
    const cancellation = new AbortController();
    const options = {
      signal: cancellation.signal,
      onProgress: (progress: number) => this.#update(id, { progress }),
    };
    const ended = write(path, options)
      .then(
        (notes) => this.#update(id, { progress: 1, outcome: { notes } }),
        (error: unknown) => this.#update(id, { outcome: { problem: toProblem(error) } }),
      )
      .finally(() => this.#running.delete(id));
    this.#running.set(id, { ended, cancellation });
    return id;
  }

  /** Cancels it if it is still running. */
  #dismiss(id: string): void {
    this.#running.get(id)?.cancellation.abort();
    this.#jobs.delete(id);
    this.#core.changed();
  }

  /** Resolves once the exports have ended and tidied up after themselves. */
  async close(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  #update(id: string, change: Partial<ExportJob>): void {
    const job = this.#jobs.get(id);
    if (job) this.#jobs.set(id, { ...job, ...change });
    this.#core.changed();
  }
}
