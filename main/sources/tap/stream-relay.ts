import { decodeFrame, FrameError, frameOrError, type Frame } from '#shared/awp/frames.ts';
import type { ConnectionLog } from './connection-log.ts';
import { Relay, type Legs } from './relay.ts';
import { delivery } from './wire-message.ts';

/** A frame's payload is a view of `data`, so this costs little. */
const read = (data: Buffer, opcode: 'text' | 'binary') =>
  opcode === 'text' ? data.toString() : frameOrError(() => decodeFrame(data));

/** Relays a stream connection. */
export class StreamRelay extends Relay {
  constructor(legs: Legs, log: ConnectionLog) {
    super(legs, log);
    log.agent?.streams.add(this);
  }

  protected fromAgent(data: Buffer, opcode: 'text' | 'binary'): void {
    this.toWorld.enqueue(data.length, () => {
      const isDelivered = this.toWorld.delivers && !this.log.agent?.isStopped;
      if (isDelivered) this.toWorld.send(data, opcode);
      this.#record(read(data, opcode), 'agent', isDelivered);
    });
  }

  protected fromWorld(data: Buffer, opcode: 'text' | 'binary'): void {
    const { agent } = this.log;
    const content = read(data, opcode);
    const frame = typeof content === 'string' || content instanceof FrameError ? undefined : content;
    const isDelivered = !agent?.dropsFrame(frame) && this.toAgent.carry(data, opcode);
    this.#record(content, 'world', isDelivered);
    agent?.session?.noteTime(frame);
  }

  protected lost(): void {
    this.log.agent?.streams.delete(this);
  }

  #record(content: string | Frame | FrameError, author: 'agent' | 'world', isDelivered: boolean): void {
    const { log } = this;
    const origin = { connection: log.id, author, ...delivery(isDelivered) };
    if (typeof content === 'string') {
      log.record({ kind: 'message', text: content, ...origin });
    } else if (content instanceof FrameError) {
      const title = `The ${author} sent a malformed frame`;
      log.notice({ kind: 'protocol-error', title, code: content.fault, detail: content.message }, log.id);
    } else {
      log.record({ kind: 'frame', binding: 'stream', frame: content, ...origin });
    }
  }
}
