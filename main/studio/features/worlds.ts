import type { ConnectRequest, WorldsApi } from '#shared/api/engine.ts';
import { randomUUID } from 'node:crypto';
import { defaultChoices, type SessionChoices } from '#shared/awp/choices.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Client, Core, LeaseHolder } from '../core/feature.ts';
import { SavedWorlds } from './saved-worlds.ts';
import { LiveSource } from '../../control/live-source.ts';
import { declined } from '#shared/base/problem.ts';

type Needs = Pick<Core, 'sources' | 'settings' | 'platform' | 'record' | 'changed'>;

/** The sources that have a link of the studio's own, and so can be controlled. */
export class Worlds {
  readonly saved: SavedWorlds;
  readonly #transient = new WeakSet<LiveSource>();
  readonly #core: Needs;

  constructor(core: Needs) {
    this.#core = core;
    this.saved = new SavedWorlds(core.settings, core.platform);
  }

  get state() {
    return this.saved.state;
  }

  get all(): LiveSource[] {
    return this.#core.sources.ofKind(LiveSource);
  }

  api(client: Client): WorldsApi {
    const link = (id: string) => this.get(id).link;
    /** For what may start an action, which is then under this window's lease. */
    const command = (id: string) => Object.assign(this.get(id), { commander: client });
    /** A lockstep run that went on would carry the world away from the state that it is put in. */
    const paused = (id: string) => {
      link(id).stopTicking();
      return link(id);
    };
    return {
      connect: async (request) => {
        const source = await this.add(request);
        void source.dial();
        return source.id;
      },
      reconnect: (id, { request, reopen }) => this.#reconnect(command(id), request, reopen),
      open: (id, choices) => this.#open(command(id), choices),
      disconnect: (id) => this.get(id).disconnect(),
      forgetWorld: (url) => {
        this.saved.forget(url);
        this.#core.changed();
      },

      checkParams: (id, type, params) => link(id).checkParams(type, params),
      submit: (id, intent) => command(id).submit(intent),
      cancel: (id, actionId) => link(id).cancel(actionId),
      cancelAll: (id) => {
        this.get(id).teleop.disarm();
        return link(id).cancelAll();
      },
      advance: (id, plan) => command(id).link.advance(plan),
      stopTicking: (id) => link(id).stopTicking(),
      subscribe: (id, channels) => link(id).subscribe(channels),
      unsubscribe: (id, channels) => link(id).unsubscribe(channels),
      updateTask: (id, task) => this.get(id).updateTask(task),
      snapshot: (id) => link(id).snapshot(),
      restore: (id, handle) => paused(id).restore(handle),
      reset: (id, params) => paused(id).reset(params),

      setProbe: (id, isOn) => {
        if (['failed', 'closed'].includes(link(id).status.phase)) void this.get(id).redial(undefined, isOn);
        else link(id).setProbe(isOn);
      },
      sendRaw: (id, text) => command(id).link.sendRaw(text),
    };
  }

  /** A window renews the lease of the sources that it last commanded, and of those that none has. */
  leaseOf(client: Client): LeaseHolder {
    return {
      isNeeded: () => this.all.length > 0,
      renew: () => {
        for (const source of this.all) if ((source.commander ?? client) === client) source.link.renewLease();
      },
    };
  }

  get(id: string): LiveSource {
    const source = this.#core.sources.get(id);
    if (source instanceof LiveSource) return source;
    throw declined('The studio has no session of its own there');
  }

  /** It is not dialled yet. A transient world's address ends with its source, so it is not saved. */
  async add(request: ConnectRequest, { isTransient = false } = {}): Promise<LiveSource> {
    const { sources, record, changed } = this.#core;
    const completed = await this.saved.complete(request);
    const id = randomUUID();
    const source = new LiveSource(id, record(id, completed.address.url), completed, changed);
    if (isTransient) this.#transient.add(source);
    sources.add(source);
    sources.identify(id, id);
    changed();
    return source;
  }

  /** Observing can change a run that is meant to be replayed, so unless the user named the world they are asked first. */
  async observe(request: ConnectRequest, when?: 'unless-replayable'): Promise<string> {
    const source = await this.add(request);
    this.openWhenDialled(source, source.dial(), (manifest) =>
      when && manifest.capabilities?.replay ? undefined : defaultChoices(manifest, 'observer'),
    );
    return source.id;
  }

  /** A world that has restarted is in a new run, so one that can replay its runs waits for the user again. */
  observeAgain(source: LiveSource): void {
    this.openWhenDialled(source, source.redial(), (manifest) =>
      manifest.capabilities?.replay
        ? undefined
        : (source.choicesUnder(manifest) ?? defaultChoices(manifest, 'observer')),
    );
  }

  /** Opens a session once the manifest is in, if `choose` has one for it; otherwise the user is asked. */
  openWhenDialled(
    source: LiveSource,
    dialled: Promise<WorldManifest | undefined>,
    choose: (manifest: WorldManifest) => SessionChoices | undefined,
  ): void {
    source
      .whileOpening(async () => {
        const manifest = await dialled;
        const choices = manifest && choose(manifest);
        if (choices) await this.#open(source, choices);
      })
      .catch(() => undefined); // The link's status holds the refusal.
  }

  close(): Promise<void> {
    return this.#core.sources.removeAll(this.all);
  }

  async #open(source: LiveSource, choices: SessionChoices): Promise<void> {
    await source.open(choices);
    if (!source.demo && !this.#transient.has(source))
      await this.saved.remember(source.request, source.info.name, choices);
    this.#core.changed();
  }

  /** A world whose manifest has changed is not reopened until the user has seen how. */
  async #reconnect(source: LiveSource, request: ConnectRequest | undefined, reopens: boolean): Promise<void> {
    // The window never holds a token, so a corrected request for the same address keeps the one in use.
    const isSameWorld = request?.address.url === source.world.url;
    const token = request?.token ?? (isSameWorld ? source.request.token : undefined);
    const dialled = source.redial(request && (await this.saved.complete({ ...request, token })));
    if (reopens) this.openWhenDialled(source, dialled, (manifest) => source.choicesUnder(manifest));
  }
}
