import type { Activity, EngineApi, WindowApi } from '#shared/api/engine.ts';
import { connectRpc } from '#shared/api/rpc.ts';
import { openCarrier } from './carrier.ts';
import { attempt, receiveEngineState, useStudio } from './studio.ts';

const listeners = new Set<(activity: Activity) => void>();

export function onActivity(listener: (activity: Activity) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

let readSample: WindowApi['sampleInput'] | undefined;

export function answerSamples(read: WindowApi['sampleInput']): void {
  readSample = read;
}

const windowApi: WindowApi = {
  onState: receiveEngineState,
  onActivity: (activity) => listeners.forEach((listener) => listener(activity)),
  renewLease: () => undefined,
  sampleInput(source) {
    if (!readSample) throw new Error('This window has armed nothing');
    return readSample(source);
  },
};

const carrier = openCarrier(() => useStudio.setState({ isEngineLost: true }));

export const engine = connectRpc<EngineApi>(windowApi, {
  post: (message) => void carrier.then((opened) => opened.post(message)),
  listen: (receive) => void carrier.then((opened) => opened.listen(receive)),
});

attempt(engine.state().then(receiveEngineState));
