import type { WorldAddress } from '#shared/api/link.ts';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { agentName, type Intervention, NO_FAULTS, type TapInfo } from '#shared/api/tap.ts';
import { declined } from '#shared/base/problem.ts';
import { isInUse, type TappedAgent } from './tapped-agent.ts';
import type { OpenSource } from '../open-source.ts';
import type { Recorder } from '../recorder.ts';

/** How a tap that a feature starts differs from one that the user does. */
export interface TapSetup {
  /** The port to try if the request names none. */
  usualPort?: number;
  /** The source whose timeline its agents join. */
  besideId?: string;
  /** Set if it leads to the demo world, whose token only the studio knows. */
  demoToken?: string;
  /** Called before the user's request to stop the tap is carried out. */
  beforeStop?: () => Promise<void>;
}

/** Another program's agent, as the tap sees it. */
export class TappedSource implements OpenSource {
  readonly id: string;
  readonly tap: TapInfo;
  readonly world: WorldAddress;
  readonly agent: TappedAgent;
  readonly recorder: Recorder;

  constructor(
    id: string,
    { info, world }: { info: TapInfo; world: WorldAddress },
    agent: TappedAgent,
    recorder: Recorder,
  ) {
    [this.id, this.tap, this.world, this.agent, this.recorder] = [id, info, world, agent, recorder];
  }

  get info(): OpenSource['info'] {
    const agent = this.recorder.redactor.scrub(this.agent.status);
    return { kind: 'tap', name: agentName(agent), tap: { id: this.tap.id, agent } };
  }

  get isInUse(): boolean {
    return isInUse(this.agent.status);
  }

  requireClosable(): void {
    if (this.isInUse && this.tap.isListening)
      throw declined(`${this.info.name} still has a session or an intervention`, {
        advice: 'Wait until it has neither, or stop the tap.',
      });
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): Promise<unknown> {
    // Time stops with an agent that has finished, which leaves its session in view.
    const { isConnected, session } = this.agent.status;
    return this.recorder.query(name, args, cursor, isConnected || session?.state !== 'ended');
  }

  async intervene(intervention: Intervention): Promise<void> {
    const { agent } = this;
    switch (intervention.kind) {
      case 'breakpoints':
        agent.setBreakpoints(intervention.breakpoints);
        break;
      case 'release':
      case 'refuse':
        agent[intervention.kind](intervention.handle);
        break;
      case 'step':
        agent.step();
        break;
      case 'faults':
        agent.setFaults(intervention.change);
        break;
      case 'silence':
        agent.silence(intervention.whose);
        break;
      case 'cut-streams':
        agent.cutStreams();
        break;
      case 'cut-control':
        agent.cutControl();
        break;
      case 'stop':
        await agent.stop();
        break;
      case 'release-stop':
        agent.releaseStop();
        break;
      case 'clear':
        if (agent.status.breakpoints.length > 0) agent.setBreakpoints([]);
        if (Object.values(agent.status.faults).some(Boolean)) agent.setFaults(NO_FAULTS);
    }
  }

  async close(): Promise<void> {
    await this.recorder.close();
  }
}
