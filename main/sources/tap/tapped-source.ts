import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { agentName, interventionsOn, NO_FAULTS, type Intervention } from '#shared/api/tap.ts';
import type { TappedAgent } from './tapped-agent.ts';
import { NO_LINK, type OpenSource } from '../open-source.ts';
import type { Recorder } from '../recorder.ts';

/** Another program's agent, as the tap sees it. */
export class TappedSource implements OpenSource {
  readonly id: string;
  readonly tapId: string;
  readonly agent: TappedAgent;
  readonly recorder: Recorder;

  constructor(id: string, tapId: string, agent: TappedAgent, recorder: Recorder) {
    [this.id, this.tapId, this.agent, this.recorder] = [id, tapId, agent, recorder];
  }

  get info(): OpenSource['info'] {
    const agent = this.recorder.redactor.scrub(this.agent.status);
    return { name: agentName(agent), tap: { id: this.tapId, agent }, status: NO_LINK, opensAtOnce: false };
  }

  /** Whether closing it would hide a session that may go on, or an intervention that would meet the next one. */
  get isInUse(): boolean {
    const { status } = this.agent;
    const hasSession = status.session !== undefined && status.session.state !== 'ended';
    return status.isConnected || hasSession || interventionsOn(status).length > 0;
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
