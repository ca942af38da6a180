import type { EngineApi } from '#shared/api/engine.ts';
import type { Engine } from './engine.ts';

/** The engine as one window sees it. `commander` stands for that window in matters of the lease. */
export function createApi(engine: Engine, commander: object): EngineApi {
  const link = (id: string) => engine.source(id).link;
  const command = (id: string) => Object.assign(engine.source(id), { commander });
  const updateSettings: Engine['settings']['update'] = (change) => {
    engine.settings.update(change);
    engine.changed();
  };

  return {
    state: () => engine.state,
    query: (id, name, args, cursor) => engine.source(id).recorder.query(name, args, cursor),

    async connect(request) {
      const source = await engine.add(request);
      void source.dial();
      return source.id;
    },
    async reconnect(id, { request, reopen }) {
      const source = command(id);
      // The window never holds a token, so a corrected request for the same address keeps the one in use.
      const isSameWorld = request?.address.url === source.request.address.url;
      const token = request?.token ?? (isSameWorld ? source.request.token : undefined);
      const corrected = request && (await engine.savedWorlds.complete({ ...request, token }));
      engine.redial(source, corrected, reopen);
    },
    open: (id, choices) => engine.open(command(id), choices),
    disconnect: (id) => link(id).close(),
    remove: (id) => engine.remove(engine.source(id)),

    checkParams: (id, type, params) => link(id).checkParams(type, params),
    submit: (id, intent) => command(id).submit(intent),
    cancel: (id, actionId) => link(id).cancel(actionId),
    cancelAll: (id) => link(id).cancelAll(),
    advance: (id, plan) => command(id).link.advance(plan),
    stopTicking: (id) => link(id).stopTicking(),
    subscribe: (id, channels) => link(id).subscribe(channels),
    unsubscribe: (id, channels) => link(id).unsubscribe(channels),
    updateTask: (id, task) => link(id).updateTask(task),
    snapshot: (id) => link(id).snapshot(),
    restore: (id, handle) => link(id).restore(handle),
    reset: (id, params) => link(id).reset(params),

    openDemo: (mode) => engine.openDemo(mode),
    async controlDemo(id, change) {
      const source = engine.source(id);
      if (!source.demo) return;
      const controls = { ...source.demo, ...change };
      await engine.platform.controlDemo(source.request.address.url, controls);
      source.demo = controls;
      engine.changed();
    },

    setTheme: (theme) => updateSettings(() => ({ theme })),
    forgetWorld(url) {
      engine.savedWorlds.forget(url);
      engine.changed();
    },
    preferences: (worldKey) => engine.settings.current.preferences[worldKey] ?? {},
    setPreferences: (worldKey, change) =>
      updateSettings(({ preferences }) => ({
        preferences: { ...preferences, [worldKey]: { ...preferences[worldKey], ...change } },
      })),
  };
}
