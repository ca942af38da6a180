import type { RobotsApi } from '#shared/api/robots.ts';
import type { QueryResult } from '#shared/api/queries.ts';
import { patchPreferences, withRobot, worldKey } from '#shared/api/preferences.ts';
import { toProblem } from '#shared/base/problem.ts';
import type { RobotBinding } from '#shared/data/robot-binding.ts';
import { bindingsEntry, modelsEntry } from '../../recording/carried-robots.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import type { Core } from '../core/feature.ts';

type Needs = Pick<Core, 'home' | 'data' | 'sources' | 'settings' | 'changed' | 'report'>;

/** Robot models: reading them, and putting each world's into its recordings. */
export class Robots {
  readonly #core: Needs;
  /** What each source's recording has, as JSON. */
  readonly #recorded = new WeakMap<OpenSource, { robots: string; models: string }>();
  /** That of `--model`, until a source has said what world it is of. */
  #unbound: RobotBinding | undefined;
  #isFollowing = false;
  #isBehind = false;

  constructor(core: Needs) {
    this.#core = core;
  }

  api(): RobotsApi {
    const { data, home } = this.#core;
    return {
      addModel: (paths, urdf) => data.runJob('addModel', [], { home, paths, urdf }),
      robotModel: (id, hash) => data.runJob('robotModel', [id], { home, hash }, { borrowsPayloads: false }),
    };
  }

  /** It goes to the first world that is open, or is opened next. */
  async bindToFirst(paths: string[]): Promise<void> {
    this.#unbound = await this.api().addModel(paths);
    this.stateChanged();
  }

  stateChanged(): void {
    const hasAny = Object.values(this.#core.settings.current.preferences).some(({ robots }) => robots);
    this.#isBehind = hasAny || this.#unbound !== undefined;
    if (this.#isBehind && !this.#isFollowing) void this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    this.#isFollowing = true;
    while (this.#isBehind) {
      this.#isBehind = false;
      for (const source of this.#core.sources.all)
        if (source.recorder || this.#unbound)
          await this.#follow(source).catch(
            (error: unknown) => this.#core.sources.find(source.id) && this.#core.report(toProblem(error)),
          );
    }
    this.#isFollowing = false;
  }

  async #follow(source: OpenSource): Promise<void> {
    const { settings, home, changed } = this.#core;
    const world = (await source.query('manifest', {}, 'live')) as QueryResult<'manifest'>;
    if (!world) return;
    const [key, unbound] = [worldKey(world.manifest), this.#unbound];
    if (unbound) {
      this.#unbound = undefined;
      settings.update(({ preferences }) => {
        const robots = withRobot(preferences[key]?.robots ?? [], unbound);
        return { preferences: { ...preferences, [key]: patchPreferences(preferences[key], { robots }) } };
      });
      changed();
    }
    const robots = settings.current.preferences[key]?.robots;
    if (!robots || !source.recorder) return;
    const had = this.#recorded.get(source) ?? { robots: '[]', models: '' };
    const wanted = { robots: JSON.stringify(robots), models: robots.map(({ model }) => model).join() };
    this.#recorded.set(source, wanted);
    if (wanted.models !== had.models) source.recorder.record(await modelsEntry(robots, home));
    if (wanted.robots !== had.robots) source.recorder.record(bindingsEntry(robots));
  }
}
