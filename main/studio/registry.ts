import type { Client, Core, Feature } from './core/feature.ts';
import { Worlds } from './features/worlds.ts';
import { Taps } from './features/taps.ts';
import { offerTap, withdrawDemoToken } from '../bridges/mcp/tap-offer.ts';
import { Approvers } from './features/approvers.ts';
import { Files } from './features/files.ts';
import { Links } from './features/links.ts';
import { GameBridge } from '../bridges/a2g/game-bridge.ts';
import { Simulators } from '../bridges/gym/simulators.ts';
import { drivingFeature } from './features/driving.ts';
import { Demos } from '../demo/launcher/demos.ts';
import { Reviews } from '../bridges/awcp/reviews.ts';
import { episodesFeature } from './features/episodes.ts';
import { ExportJobs } from './features/export-jobs.ts';
import { libraryFeature } from './features/library.ts';
import { Robots } from './features/robots.ts';
import { Runs } from './features/runs.ts';
import { Watches } from './features/watches.ts';
import { CrashRecovery } from './features/recovery.ts';
import { stayAwakeFeature } from './features/stay-awake.ts';
import { sourcesFeature } from './features/sources.ts';
import { settingsFeature } from './features/settings.ts';

/** Every feature of the studio, each handed what it needs. They close in this order, so sessions end early. */
export function createFeatures(core: Core) {
  const { sources, settings, data, platform, workers, demoUrls, changed } = core;
  const worlds = new Worlds(core);
  const taps = new Taps(core, { offerTap, withdrawDemoToken });
  const approvers = new Approvers(core, worlds, taps);
  const files = new Files(core);
  const library = libraryFeature(core);
  const exports = new ExportJobs(core);
  return {
    gameBridge: new GameBridge({ worlds, sources, changed }),
    worlds,
    driving: drivingFeature(core, worlds, taps),
    demo: new Demos({ host: platform, worlds, taps, approvers, sources, demoUrls, changed }),
    simulators: new Simulators({ gymWorker: workers.gymWorker, worlds, sources, changed }),
    files,
    links: new Links(core, files),
    taps,
    approvers,
    reviews: new Reviews({
      excerpts: { excerpt: (id, choices) => data.runJob('excerpt', [id], choices) },
      sources,
      settings,
      changed,
    }),
    robots: new Robots(core),
    watches: new Watches(core),
    exports,
    episodes: episodesFeature(core, exports),
    runs: new Runs(core, () => library.api().library()),
    library,
    recovery: new CrashRecovery(core, files),
    stayAwake: stayAwakeFeature(core, taps),
    sources: sourcesFeature(core),
    settings: settingsFeature(core),
  } satisfies Record<string, Feature>;
}

export type Features = ReturnType<typeof createFeatures>;

// With these types, a method or a key of the state that no feature provides is a type error in the engine.
type AnyFeature = Features[keyof Features];
type Merged<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type WholeApi = Merged<ReturnType<Extract<AnyFeature, { api: unknown }>['api']>>;
type WholeState = Merged<Extract<AnyFeature, { state: unknown }>['state']>;

const merge = (features: Features, share: (feature: Feature) => object | undefined): unknown =>
  Object.assign({}, ...Object.values(features).map(share));

export const apiOf = (features: Features, client: Client) =>
  merge(features, (feature) => feature.api?.(client)) as WholeApi;

export const stateOf = (features: Features) => merge(features, ({ state }) => state) as WholeState;
