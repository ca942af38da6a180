import { join } from 'node:path';
import { scratchFolder } from './processes.ts';
import { recordedSession } from './recorded-session.ts';
import { smallManifest, smallReady } from './small-world.ts';

export const textTask = (text) => ({ content: [{ type: 'text', text }] });

/** A lockstep agent whose `joints` frames have the distance to its goal, recorded into a real store. */
export function reachingAgent({ file = join(scratchFolder(), 'run.mcap'), place = { file }, ...rest } = {}) {
  const talk = recordedSession({ place, ...rest });
  let [id, tick, clockNs, statusSeq, actions] = ['', 0, 0, 0, 0];
  const stamps = () => ({ status_seq: ++statusSeq, ts_mono_ns: clockNs });
  const see = (distance_m, seq = undefined) =>
    talk.frame({ distance_m, p_m: [distance_m, 0, 1] }, { ts_mono_ns: clockNs, tick, seq });
  const agent = {
    ...{ file, talk, see },
    open({
      session = 'sess_1',
      version = '1.0',
      name = 'reacher',
      seed = undefined,
      task = undefined,
      sees = true,
    } = {}) {
      [id, statusSeq] = [session, 0];
      const hello = { protocol_versions: ['0.1'], agent: { name, version, vendor: 'test' } };
      talk.call('initialize', hello, { result: smallManifest() });
      const request = { mode: 'lockstep', embodiment: 'arm_01', seed, task: task && textTask(task) };
      talk.call('session.open', request, { result: smallReady({ session_id: id, tick }) });
      if (sees) see(9, 1);
      return agent;
    },
    event: (event, detail = {}) => talk.notify('world.event', { event, detail, ...stamps() }),
    /** Its frames come on a stream, so the fresh one may overtake the event. */
    reset(seed = undefined, { overtakes = false, seq = undefined } = {}) {
      const request = { id: `reset${statusSeq}`, method: 'world.reset', params: { seed } };
      talk.say('agent', request);
      tick = 0;
      if (overtakes) see(1);
      agent.event('world_resetting', { initiator: id, kind: 'reset', initial_state: 'start' });
      if (!overtakes) see(1, seq);
      talk.say('world', { id: request.id, result: { tick } });
      return agent;
    },
    /** One action, with a tick for each distance. Returns the time of each frame. */
    move(distances, { state = 'completed', type = 'wave', endsEpisode = false } = {}) {
      const action_id = `a${++actions}`;
      const admitted = { action_id, state: 'accepted', received_ts_mono_ns: clockNs, ...stamps() };
      talk.call('action.submit', { action_id, type, params: {} }, { result: admitted });
      talk.notify('action.status', { action_id, state: 'executing', ...stamps() });
      const times = distances.map((distance, at) => {
        talk.wait(1);
        [tick, clockNs] = [tick + 1, clockNs + 20e6];
        if (endsEpisode && at === distances.length - 1) agent.event('x-awpstudio.episode_ended');
        return see(distance);
      });
      const reason = state === 'failed' ? 'world_error' : undefined;
      talk.notify('action.status', { action_id, state, reason, ...stamps() });
      return times;
    },
    leave: () => talk.call('session.close', {}, { result: {} }),
    async close() {
      agent.leave();
      await talk.close();
      return file;
    },
  };
  return agent;
}

/** A file with a run for each seed, which ends at the distance that `endOf` gives. */
export function recordSeeds(file, version, seeds, endOf) {
  const agent = reachingAgent({ file, sourceId: file }).open({
    version,
    session: `sess_${version.slice(0, 3)}`,
    task: 'Reach the goal',
  });
  for (const seed of seeds) agent.reset(seed).move([0.75, 0.5, endOf(seed)]);
  return agent.close();
}
