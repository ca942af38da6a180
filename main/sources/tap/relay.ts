import type { WebSocket } from 'ws';
import type { ConnectionEvent } from '../../awp/link/socket.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import type { ConnectionLog } from './connection-log.ts';
import { Lane } from './lane.ts';
import { CLOSE, CLOSE_HANDSHAKE_MS } from '../../system/close-codes.ts';

export interface Legs {
  agent: WebSocket;
  world: WebSocket;
}

/** An agent's WebSocket joined to one to the world. A subclass decides what becomes of each message. */
export abstract class Relay {
  readonly log: ConnectionLog;
  readonly toWorld: Lane;
  readonly toAgent: Lane;
  /** Resolves once both legs have closed. */
  readonly closed: Promise<unknown>;
  readonly #legs: Legs;
  #ending: ConnectionEvent | undefined;

  constructor(legs: Legs, log: ConnectionLog) {
    const delayMs = () => (this.#ending ? 0 : (log.agent?.nextDelayMs() ?? 0));
    this.#legs = legs;
    this.log = log;
    this.toWorld = new Lane(legs.agent, legs.world, delayMs);
    this.toAgent = new Lane(legs.world, legs.agent, delayMs);
    legs.agent.on('message', (data: Buffer, isBinary) => this.fromAgent(data, isBinary ? 'binary' : 'text'));
    legs.world.on('message', (data: Buffer, isBinary) => this.fromWorld(data, isBinary ? 'binary' : 'text'));
    this.closed = Promise.all([this.#watch('agent', this.toWorld), this.#watch('world', this.toAgent)]);
  }

  get isLost(): boolean {
    return this.#ending !== undefined;
  }

  /** Drops both legs with no closing handshake, as a broken network would. */
  cut(): void {
    this.#terminate();
    this.#end({ event: 'closed', author: 'studio', reason: 'Cut by the studio' });
  }

  /** Resolves once closed, which neither peer can put off for long. */
  async close(): Promise<void> {
    const reason = 'The tap is closing';
    // Whatever is still delayed must not set a machine going as its agent is cut off.
    this.toWorld.end(CLOSE.goingAway, reason);
    this.#end({ event: 'closed', author: 'studio', code: CLOSE.goingAway, reason });
    this.toAgent.end(CLOSE.goingAway, reason);
    await settleWithin(systemClock, CLOSE_HANDSHAKE_MS, this.closed);
    this.#terminate();
    await this.closed;
  }

  protected abstract fromAgent(data: Buffer, opcode: 'text' | 'binary'): void;
  protected abstract fromWorld(data: Buffer, opcode: 'text' | 'binary'): void;
  /** Called once, when either leg has gone. */
  protected abstract lost(): void;

  #watch(side: keyof Legs, onward: Lane): Promise<void> {
    const leg = this.#legs[side];
    leg.on('ping', (data) => onward.carry(data, 'ping'));
    leg.on('pong', (data) => onward.carry(data, 'pong'));
    // `ws` closes the leg itself for a breach of WebSocket.
    leg.on('error', ({ message }) => {
      const title = `The ${side} broke the WebSocket protocol`;
      this.log.notice({ kind: 'protocol-error', title, detail: message }, this.log.id);
    });
    return new Promise((resolve) => {
      leg.on('close', (code, reason) => {
        onward.flush();
        const ending = this.#end({
          event: 'closed',
          author: side,
          code,
          reason: reason.toString() || undefined,
        });
        onward.end(code, reason);
        if (side === 'world') this.log.report(ending);
        resolve();
      });
    });
  }

  #end(ending: ConnectionEvent): ConnectionEvent {
    if (this.#ending) return this.#ending;
    this.#ending = ending;
    this.toWorld.flush();
    this.toAgent.flush();
    this.lost();
    return ending;
  }

  #terminate(): void {
    this.#legs.world.terminate();
    this.#legs.agent.terminate();
  }
}
