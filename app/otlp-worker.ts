import { parentPort } from 'node:worker_threads';
import { createReceiver, type ReceiverReports } from '#main/sources/otlp/receiver.ts';
import { threadCarrier } from '#main/system/thread-carrier.ts';
import { connectRpc, type Remote } from '#shared/api/rpc.ts';

if (!parentPort) throw new Error('This runs only as a worker');
const receiver = createReceiver({
  received: (spans, isLast) => tap.received(spans, isLast),
  refused: (reason) => tap.refused(reason),
});
const tap: Remote<ReceiverReports> = connectRpc(receiver, threadCarrier(parentPort));
