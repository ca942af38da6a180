import { decodeFrame, FrameError, frameOrError } from '#shared/awp/frames.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import type { Entry } from '#shared/data/records.ts';
import type { Peer, Socket } from '../../awp/host/connection.ts';
import { Host, type Endpoint } from '../../awp/host/host.ts';
import type { HostSession } from '../../awp/host/session.ts';
import type { HostSettings } from '../../awp/host/settings.ts';
import type { World } from '../../awp/host/world.ts';
import { readInlineFrame } from '../../awp/inline-frames.ts';

export interface HostJournal {
  record: (entry: Entry) => void;
  /** Called whenever the host has answered a message or done what was due. */
  afterWork: () => void;
}

type Opening = Pick<Extract<Entry, { kind: 'connection' }>, 'carries' | 'url' | 'parent'>;

function entryOf(
  data: string | Uint8Array,
  author: 'agent' | 'world',
  connection: number,
): Entry | undefined {
  if (typeof data !== 'string') {
    const frame = frameOrError(() => decodeFrame(data));
    return frame instanceof FrameError
      ? undefined
      : { kind: 'frame', author, connection, binding: 'stream', frame };
  }
  const method = author === 'world' ? 'obs.frame' : 'cmd.frame';
  const inline = data.includes(method) ? readInlineFrame(readMessage(data), method) : undefined;
  return inline && 'frame' in inline
    ? { kind: 'frame', author, connection, binding: 'inline', frame: inline.frame }
    : { kind: 'message', author, connection, text: data };
}

/** A host that records all that crosses its sockets, in the order in which it acts on it. */
export class RecordedHost extends Host {
  readonly #journal: HostJournal;
  readonly #numbers = new WeakMap<Socket, number>();
  #connections = 0;

  constructor(world: World, settings: HostSettings, journal: HostJournal) {
    super(world, settings);
    this.#journal = journal;
  }

  /** The number that the recording knows a session's control connection by. */
  numberOf({ connection }: HostSession): number | undefined {
    return connection && this.#numbers.get(connection.socket);
  }

  override connect(socket: Socket, peer: Peer): Endpoint {
    const url = new URL(peer.streamUrl).origin;
    return this.#watch(socket, { carries: 'control', url }, (watched) => super.connect(watched, peer));
  }

  override connectStream(socket: Socket, session: HostSession): Endpoint {
    const url = session.connection?.peer.streamUrl ?? '';
    return this.#watch(socket, { carries: 'stream', url, parent: this.numberOf(session) }, (watched) =>
      super.connectStream(watched, session),
    );
  }

  override poll(): number {
    const waitMs = super.poll();
    this.#journal.afterWork();
    return waitMs;
  }

  #watch(socket: Socket, opening: Opening, connect: (watched: Socket) => Endpoint): Endpoint {
    const { record, afterWork } = this.#journal;
    const connection = ++this.#connections;
    const common = { kind: 'connection', connection, tapped: true, ...opening } as const;
    let isOpen = true;
    const noteClosed = (author: 'agent' | 'world', code?: number, reason?: string) => {
      if (isOpen) record({ ...common, author, event: 'closed', code, reason });
      isOpen = false;
    };
    const note = (data: string | Uint8Array, author: 'agent' | 'world') => {
      const entry = isOpen && entryOf(data, author, connection);
      if (entry) record(entry);
    };
    const watched: Socket = {
      get bufferedAmount() {
        return socket.bufferedAmount;
      },
      send(data, flushed) {
        note(data, 'world');
        socket.send(data, flushed);
      },
      close(code, reason) {
        noteClosed('world', code, reason);
        socket.close(code, reason);
      },
    };
    this.#numbers.set(watched, connection);
    record({ ...common, author: 'agent', event: 'opened' });
    const endpoint = connect(watched);
    return {
      receive(data) {
        note(data, 'agent');
        endpoint.receive(data);
        afterWork();
      },
      closed(code) {
        noteClosed('agent', code);
        endpoint.closed();
      },
    };
  }
}
