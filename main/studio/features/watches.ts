import { worldKey } from '#shared/api/preferences.ts';
import type { QueryResult } from '#shared/api/queries.ts';
import { toProblem } from '#shared/base/problem.ts';
import type { Watch, WatchAlert } from '#shared/data/watch.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import type { Core } from '../core/feature.ts';

const CHECK_INTERVAL_MS = 200;
/** A condition that comes and goes notifies at most this often, in the source's time. */
const QUIET_NS = 10e9;
const LISTED_ALERTS = 20;

interface Watched {
  isChecking: boolean;
  dueMs: number;
  key?: string;
  /** Up to when it had been recorded at the last check. A watch that is added later leaves what came before alone. */
  checkedNs: number;
  /** By name and expression: the last start that has been dealt with, and the last that notified. */
  seen: Map<string, { startNs: number; notifiedNs: number }>;
}

type Needs = Pick<Core, 'data' | 'sources' | 'settings' | 'changed' | 'report'>;

/** Follows the watches that notify or keep on every live source, whether or not a window shows it. */
export class Watches {
  readonly #core: Needs;
  readonly #watched = new WeakMap<OpenSource, Watched>();
  #alerts: WatchAlert[] = [];

  constructor(core: Needs) {
    this.#core = core;
    core.sources.on('grew', (id) => void this.#check(core.sources.find(id)));
  }

  get state() {
    return { watchAlerts: this.#alerts };
  }

  async #check(source: OpenSource | undefined): Promise<void> {
    if (!source?.recorder) return;
    const watched = this.#watched.get(source) ?? {
      isChecking: false,
      dueMs: 0,
      checkedNs: -1,
      seen: new Map(),
    };
    this.#watched.set(source, watched);
    if (watched.isChecking || performance.now() < watched.dueMs) return;
    [watched.isChecking, watched.dueMs] = [true, performance.now() + CHECK_INTERVAL_MS];
    try {
      await this.#follow(source, watched);
      watched.isChecking = false;
    } catch (error) {
      // It stays marked as being checked, so that this is said once.
      if (this.#core.sources.find(source.id))
        this.#core.report({ ...toProblem(error), title: `The watches on ${source.info.name} have stopped` });
    }
  }

  async #follow(source: OpenSource, watched: Watched): Promise<void> {
    const { preferences } = this.#core.settings.current;
    const nowNs = source.recorder?.lastNs ?? 0;
    const isActive = ({ notifies, keeps }: Watch) => notifies === true || keeps === true;
    if (!Object.values(preferences).some(({ watches }) => watches?.some(isActive))) {
      watched.checkedNs = nowNs;
      watched.seen.clear();
      return;
    }
    if (watched.key === undefined) {
      const world = (await source.query('manifest', {}, 'live')) as QueryResult<'manifest'>;
      if (!world) return;
      watched.key = worldKey(world.manifest);
    }
    const seen: Watched['seen'] = new Map();
    for (const watch of preferences[watched.key]?.watches?.filter(isActive) ?? []) {
      const id = JSON.stringify([watch.name, watch.expression]);
      const last = watched.seen.get(id) ?? { startNs: watched.checkedNs, notifiedNs: -Infinity };
      seen.set(id, last);
      const args = { expression: watch.expression, aroundNs: last.startNs };
      const { nextNs, settledNs = -1 } = (await source.query('watch', args, 'live')) as QueryResult<'watch'>;
      if (nextNs === undefined || settledNs < nextNs) continue;
      last.startNs = settledNs;
      if (watch.keeps)
        await this.#core.data.live.service.keepMoments(source.id, [nextNs, settledNs], watch.name);
      if (!watch.notifies || settledNs - last.notifiedNs < QUIET_NS) continue;
      last.notifiedNs = settledNs;
      const number = (this.#alerts.at(-1)?.number ?? 0) + 1;
      this.#alerts = [...this.#alerts, { number, source: source.id, name: watch.name, timeNs: nextNs }].slice(
        -LISTED_ALERTS,
      );
      this.#core.changed();
    }
    [watched.seen, watched.checkedNs] = [seen, nowNs];
  }
}
