// The host calls a world synchronously. So it has a thread of its own, which blocks while Python works, and the
// thread that owns the process passes the bytes along.
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { ProblemError, type Problem } from '#shared/base/problem.ts';
import { pythonHung } from './problems.ts';
import { AnswerReader, type Answer, type Request } from './protocol.ts';
import type { PythonProcess } from './python.ts';

export interface PipeEnd {
  port: MessagePort;
  /** Counts what has been posted to the port, since a thread cannot block on a port. */
  posts: Int32Array;
}

const HUNG_AFTER_S = 60;

/** Returns the end that is to be transferred to the world's thread. */
export function relay(python: PythonProcess): PipeEnd {
  const { port1, port2 } = new MessageChannel();
  const posts = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const post = (message: Uint8Array | Problem) => {
    port1.postMessage(message);
    Atomics.add(posts, 0, 1);
    Atomics.notify(posts, 0);
  };
  python.onData = post;
  port1.on('message', (line: string) => python.write(line));
  void python.ended.then((problem) => {
    post(problem);
    port1.close();
  });
  return { port: port2, posts };
}

export class BlockingPipe {
  readonly #end: PipeEnd;
  readonly #reader = new AnswerReader();
  #broken?: Problem;

  constructor(end: PipeEnd) {
    this.#end = end;
  }

  send(request: Request): void {
    this.#end.port.postMessage(`${JSON.stringify(request)}\n`);
  }

  receive(): Answer {
    const { port, posts } = this.#end;
    for (let silentS = 0; ;) {
      if (this.#broken) throw new ProblemError(this.#broken);
      const answer = this.#reader.next();
      if (answer) return answer;
      const seen = Atomics.load(posts, 0);
      const message = receiveMessageOnPort(port)?.message as Uint8Array | Problem | undefined;
      if (message instanceof Uint8Array) this.#reader.push(message);
      else if (message) this.#broken = message;
      // Seconds are counted one at a time, so that a sleep of the machine adds at most one.
      else if (Atomics.wait(posts, 0, seen, 1000) === 'timed-out' && ++silentS === HUNG_AFTER_S)
        this.#broken = pythonHung(HUNG_AFTER_S);
    }
  }
}
