import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { SettingsStore } from './settings-store.ts';
import type { DataClient } from '../data/data-client.ts';
import type { Platform } from './platform.ts';
import type { OpenSources } from './open-sources.ts';
import type { Recorder } from '../../sources/recorder.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { EngineApi, EngineState } from '#shared/api/engine.ts';
import type { NamedRecorder } from '../../sources/recording-watch.ts';

/** What features are made from. Each takes only the members that it needs. */
export interface Core {
  home: string;
  settings: SettingsStore;
  data: DataClient;
  platform: Platform;
  /** The entry points of a Gymnasium bridge's thread, and of an OpenTelemetry receiver's. */
  workers: Record<'gymWorker' | 'otlpWorker', URL>;
  sources: OpenSources;
  /** The addresses of the demo worlds that are running. Their recordings are the first to be deleted for room. */
  demoUrls: Set<string>;
  /** Starts a flight recording. `tapped` names it by its address if the world sends no manifest. */
  record: (id: string, worldUrl: string, kind?: 'tapped') => Recorder;
  /** Call it when anything in the engine's state may have changed. */
  changed: () => void;
  /** Shows a problem that belongs to no source. */
  report: (problem: Problem) => void;
}

/** One window. Its identity says who holds a lease. */
export interface Client {
  /** Rejects once the window has gone, which disarms. */
  sampleInput(source: string): Promise<InputSample>;
}

/** A part of the studio, with its share of the API and of the state. */
export interface Feature {
  api?(client: Client): Partial<EngineApi>;
  readonly state?: Partial<EngineState>;
  /** What it records, other than open sources. */
  readonly recordings?: NamedRecorder[];
  stateChanged?(): void;
  close?(): Promise<void> | void;
}

export interface LeaseHolder {
  /** Whether any world is open. While none is, the window is not asked. */
  isNeeded(): boolean;
  renew(): void;
}
