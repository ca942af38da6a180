import { defaultChoices } from '#shared/awp/choices.ts';
import type { Entry } from '#shared/data/records.ts';
import type { Room } from '../../awp/link/journal.ts';
import { Link } from '../../awp/link/link.ts';

interface Destination {
  record: (entry: Entry) => void;
  room: Room;
}

/** Observes the bridge's world into one recording, with a session for each manifest that the world has had. */
export class WorldRecording {
  readonly #destination: Destination;
  readonly #token: string | undefined;
  #link?: Link;
  #connections = 0;

  constructor({ record, room }: Destination, token: string | undefined) {
    this.#destination = { record, room };
    this.#token = token;
  }

  get isEmpty(): boolean {
    return this.#link === undefined;
  }

  async observe(url: string): Promise<void> {
    const before = this.#link;
    const nextConnection = () => ++this.#connections;
    const link = new Link({ address: { url }, token: this.#token, ...this.#destination, nextConnection });
    this.#link = link;
    await before?.close();
    if (this.#link === link) await link.open(defaultChoices(await link.connect(), 'observer'));
  }

  async close(): Promise<void> {
    await this.#link?.close();
  }
}
