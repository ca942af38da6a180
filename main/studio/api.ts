import { join } from 'node:path';
import type { DrivingApi } from '#shared/api/driving.ts';
import type { EngineApi } from '#shared/api/engine.ts';
import { MIN_BUDGET_BYTES } from '#shared/api/recordings.ts';
import { formatBytes } from '#shared/base/format.ts';
import { patchPreferences } from '#shared/api/preferences.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Engine } from './engine.ts';

/** The engine as one window sees it. `commander` stands for that window in matters of the lease. */
export function createApi(engine: Engine, commander: object, driving: DrivingApi): EngineApi {
  const { sources, files, exports, taps } = engine;
  const { service } = engine.data;
  const link = (id: string) => engine.live(id).link;
  const command = (id: string) => Object.assign(engine.live(id), { commander });
  const announce = (change: () => void) => {
    change();
    engine.changed();
  };
  const updateSettings: Engine['settings']['update'] = (change) =>
    announce(() => engine.settings.update(change));

  return {
    ...driving,
    ...engine.duties.api,
    ...engine.gameBridge.api,
    ...engine.reviews.api,
    state: () => engine.state,
    query: (id, name, args, cursor) => sources.get(id).query(name, args, cursor),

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
    disconnect: (id) => engine.live(id).disconnect(),
    remove: (id) => engine.remove(sources.get(id)),

    checkParams: (id, type, params) => link(id).checkParams(type, params),
    submit: (id, intent) => command(id).submit(intent),
    cancel: (id, actionId) => link(id).cancel(actionId),
    cancelAll(id) {
      engine.live(id).teleop.disarm();
      return link(id).cancelAll();
    },
    advance: (id, plan) => command(id).link.advance(plan),
    stopTicking: (id) => link(id).stopTicking(),
    subscribe: (id, channels) => link(id).subscribe(channels),
    unsubscribe: (id, channels) => link(id).unsubscribe(channels),
    updateTask: (id, task) => engine.live(id).updateTask(task),
    snapshot: (id) => link(id).snapshot(),
    restore: (id, handle) => link(id).restore(handle),
    reset: (id, params) => link(id).reset(params),

    setProbe: (id, isOn) => engine.setProbe(engine.live(id), isOn),
    sendRaw: (id, text) => command(id).link.sendRaw(text),

    startTap: (request) => taps.start(request),
    stopTap: (tapId) => engine.endTap(tapId, 'stop'),
    removeTap: (tapId) => engine.endTap(tapId, 'remove'),
    holdNewAgents: (tapId, isOn) => taps.holdNewAgents(tapId, isOn),
    intervene: (id, intervention) => engine.tapped(id).intervene(intervention),

    compare: (a, b, ignoredChannels) => service.compare(a, b, ignoredChannels),

    openFiles: (paths, beside) => files.open(paths, beside),
    upload: (uploadId, name, piece) => files.upload(uploadId, name, piece),
    async stopReading(id) {
      await service.stopReading(id);
    },
    forgetFile: (path) => files.forget(path),
    shareTimeline: (id, withId) => announce(() => sources.shareTimeline(id, withId)),
    setMarker: (id, marker) => sources.changeMarkers(id, (markers) => markers.set(marker)),
    removeMarker: (id, markerId) => sources.changeMarkers(id, (markers) => markers.remove(markerId)),
    startExport: (id, request) => exports.start(id, request, sources.markersOf(id)),
    dismissExport: (jobId) => exports.dismiss(jobId),

    library: () => service.library(),
    previewDeletion: (change) => service.previewDeletion(change),
    chooseRange: (id, range) => service.chooseRange(id, range),
    setBudget(budgetBytes) {
      if (!(budgetBytes >= MIN_BUDGET_BYTES && Number.isFinite(budgetBytes)))
        throw new ProblemError({
          kind: 'invalid-input',
          title: `The budget must be at least ${formatBytes(MIN_BUDGET_BYTES)}`,
        });
      updateSettings(() => ({ budgetBytes }));
      return service.setBudget(budgetBytes);
    },
    keep: (id, name, range) =>
      range || sources.get(id).info.file
        ? service.keepRange(id, name, range ?? {}, sources.markersOf(id))
        : service.keepRecording(id, name),
    keepRecording: (recordingId, name) => service.keepRecording(recordingId, name),
    unkeepRecording: (recordingId) => service.unkeepRecording(recordingId),
    async deleteRecording(recordingId) {
      const path = join(engine.home, 'recordings', recordingId);
      for (const source of sources.all) if (source.info.file?.path === path) await engine.remove(source);
      await service.deleteRecording(recordingId);
    },

    openDemo: (mode) => engine.openDemo(mode),
    controlDemo: (id, change) => engine.controlDemo(engine.live(id), change),

    setTheme: (theme) => updateSettings(() => ({ theme })),
    forgetWorld: (url) => announce(() => engine.savedWorlds.forget(url)),
    preferences: (worldKey) => engine.settings.current.preferences[worldKey] ?? {},
    setPreferences: (worldKey, patch) =>
      updateSettings(({ preferences }) => ({
        preferences: { ...preferences, [worldKey]: patchPreferences(preferences[worldKey], patch) },
      })),
  };
}
