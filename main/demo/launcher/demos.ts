import type { ConnectRequest, DemoApi, DemoControls } from '#shared/api/engine.ts';
import type { TapInfo, TapRequest } from '#shared/api/tap.ts';
import type { ApproverRequest } from '#shared/api/approver.ts';
import { defaultChoices, type SessionChoices } from '#shared/awp/choices.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { DemoHost } from './demo-host.ts';
import type { LiveSource } from '../../control/live-source.ts';
import type { TapSetup } from '../../sources/tap/tapped-source.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import { newToken } from '../../system/secrets.ts';

/** The same from launch to launch where it is free, so that an MCP host's settings stay good. */
const TAP_PORT = 8739;

interface Studio {
  host: DemoHost;
  worlds: {
    add(request: ConnectRequest): Promise<LiveSource>;
    get(id: string): LiveSource;
    openWhenDialled(
      source: LiveSource,
      dialled: Promise<WorldManifest | undefined>,
      choose: (manifest: WorldManifest) => SessionChoices,
    ): void;
  };
  taps: {
    start(request: TapRequest, options: TapSetup): Promise<TapInfo>;
    remove(id: string): Promise<void>;
  };
  approvers: {
    start(request: ApproverRequest, options: { isDemo: boolean }): Promise<string>;
    end(id: string): Promise<void>;
  };
  sources: { onRemoval(hook: (source: OpenSource, closed: Promise<void>) => Promise<void>): void };
  demoUrls: Set<string>;
  changed(): void;
}

/** What was started for a demo's source, and ends with it. */
interface Demo {
  url: string;
  tap?: TapInfo;
  approverId?: string;
}

/** Opens the bundled world as a user would open any other: with a session, a tap for its agent, and an approver. */
export class Demos {
  readonly #studio: Studio;
  readonly #running = new Map<OpenSource, Demo>();

  constructor(studio: Studio) {
    this.#studio = studio;
    studio.sources.onRemoval((source, closed) => this.#end(source, closed));
  }

  api(): DemoApi {
    return {
      openDemo: (mode) => this.open(mode),
      controlDemo: (id, change) => this.#control(this.#studio.worlds.get(id), change),
    };
  }

  async open(mode: TimeModel): Promise<string> {
    const { host, worlds, taps, approvers, demoUrls } = this.#studio;
    const [token, approverToken] = [newToken('demo'), newToken('approver')];
    const url = await host.startDemo({ mode, token, approverToken });
    demoUrls.add(url);
    const source = await worlds.add({ address: { url }, token });
    const demo: Demo = { url };
    this.#running.set(source, demo);
    source.demo = { isEStopEngaged: false, isAgentRunning: false };
    worlds.openWhenDialled(source, source.dial(), (manifest) => defaultChoices(manifest, 'agent'));
    // The agent is switched off with its tap, or it would dial it for ever.
    const beforeStop = () => this.#control(source, { isAgentRunning: false });
    demo.tap = await taps.start(
      { world: { url } },
      { usualPort: TAP_PORT, besideId: source.id, demoToken: token, beforeStop },
    );
    demo.approverId = await approvers.start({ address: { url }, approverToken }, { isDemo: true });
    await this.#control(source, { isAgentRunning: true });
    return source.id;
  }

  async #control(source: LiveSource, change: Partial<DemoControls>): Promise<void> {
    const demo = this.#running.get(source);
    if (!demo || !source.demo) return;
    const controls = { ...source.demo, ...change };
    await this.#studio.host.controlDemo(demo.url, controls, demo.tap?.isListening ? demo.tap.url : demo.url);
    source.demo = controls;
    this.#studio.changed();
  }

  async #end(source: OpenSource, closed: Promise<void>): Promise<void> {
    const { host, taps, approvers, demoUrls } = this.#studio;
    const demo = this.#running.get(source);
    if (!demo) return;
    this.#running.delete(source);
    await Promise.all([closed, demo.approverId === undefined ? undefined : approvers.end(demo.approverId)]);
    demoUrls.delete(demo.url);
    await host.stopDemo(demo.url);
    if (demo.tap) await taps.remove(demo.tap.id);
  }
}
