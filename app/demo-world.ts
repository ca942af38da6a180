// The demo world as a child of the studio: an Electron utility process, or a forked Node process.
import { startDepot } from '#main/demo/depot.ts';
import type { DemoProcessApi } from '#main/demo/launcher/demo-host.ts';
import { connectRpc, type Carrier } from '#shared/api/rpc.ts';

let depot: Awaited<ReturnType<typeof startDepot>> | undefined;

const api: DemoProcessApi = {
  async start({ mode, token, approverToken }) {
    depot = await startDepot({ mode, token, approverToken, port: 0, hasSecondCamera: mode === 'streaming' });
    return depot.url;
  },
  control({ isEStopEngaged, isAgentRunning }, agentUrl) {
    depot?.setEStop(isEStopEngaged);
    depot?.setAgent(isAgentRunning, agentUrl);
  },
};

const parent: Carrier = process.send
  ? { post: (message) => process.send?.(message), listen: (receive) => process.on('message', receive) }
  : {
      post: (message) => process.parentPort.postMessage(message),
      listen: (receive) => process.parentPort.on('message', ({ data }) => receive(data)),
    };
connectRpc(api, parent);

// Ctrl+C reaches the whole process group. The parent closes its session first, and then ends this process.
process.on('SIGINT', () => undefined).on('disconnect', () => process.exit());
