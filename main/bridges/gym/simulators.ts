import type { ConnectRequest } from '#shared/api/engine.ts';
import type { GymApi, GymRequest } from '#shared/api/gym.ts';
import { defaultChoices, offeredAdmin, type SessionChoices } from '#shared/awp/choices.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { LiveSource } from '../../control/live-source.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import { resolveTyped } from '../../system/typed-path.ts';
import { deferred } from '../../system/waiting.ts';
import type { GymBridge } from './bridge.ts';

interface Studio {
  gymWorker: URL;
  worlds: {
    add(request: ConnectRequest, options: { isTransient: boolean }): Promise<LiveSource>;
    openWhenDialled(
      source: LiveSource,
      dialled: Promise<WorldManifest | undefined>,
      choose: (manifest: WorldManifest) => SessionChoices,
    ): void;
  };
  sources: { onRemoval(hook: (source: OpenSource, closed: Promise<void>) => Promise<void>): void };
  changed(): void;
}

/** The environments that the studio has started. Each ends with its source. */
export class Simulators {
  readonly #studio: Studio;
  readonly #running = new Map<OpenSource, GymBridge>();
  readonly #problems = new Map<string, Problem>();
  readonly #quitting = new AbortController();

  constructor(studio: Studio) {
    this.#studio = studio;
    studio.sources.onRemoval(async (source, closed) => {
      this.#problems.delete(source.id);
      if (!this.#running.has(source)) return;
      await closed;
      await this.#stop(source);
    });
  }

  get state(): { simulatorProblems: Record<string, Problem> } {
    return { simulatorProblems: Object.fromEntries(this.#problems) };
  }

  api(): GymApi {
    return {
      openGym: (request) => this.#open(request),
      dismissSimulatorProblem: (id) => this.#show(id, undefined),
    };
  }

  async close(): Promise<void> {
    this.#quitting.abort();
    await Promise.all([...this.#running.keys()].map((source) => this.#stop(source)));
  }

  async #open({ id, mode, python }: GymRequest): Promise<string> {
    const { worlds, gymWorker } = this.#studio;
    const { startGym } = await import('./bridge.ts');
    const added = deferred<string>();
    const show = (problem: Problem) => void added.promise.then((source) => this.#show(source, problem));
    const bridge = await startGym({
      ...{ id, mode, port: 0, worker: gymWorker, signal: this.#quitting.signal },
      // A bare name is looked for on the path.
      python: python && /[/\\]/.test(python) ? resolveTyped(python) : python,
      onOutput: (text) => process.stderr.write(text),
      onProblem: show,
    });
    const source = await worlds
      .add({ address: { url: bridge.url } }, { isTransient: true })
      .catch(async (error: unknown) => {
        await bridge.close();
        throw error;
      });
    this.#running.set(source, bridge);
    added.resolve(source.id);
    void bridge.failed.then((problem) => {
      show(problem);
      return this.#stop(source);
    });
    worlds.openWhenDialled(source, source.dial(), (manifest) => ({
      ...defaultChoices(manifest, 'agent'),
      admin: offeredAdmin(manifest, mode, true),
    }));
    return source.id;
  }

  #show(source: string, problem: Problem | undefined): void {
    if (problem) this.#problems.set(source, problem);
    else this.#problems.delete(source);
    this.#studio.changed();
  }

  async #stop(source: OpenSource): Promise<void> {
    const bridge = this.#running.get(source);
    this.#running.delete(source);
    await bridge?.close();
  }
}
