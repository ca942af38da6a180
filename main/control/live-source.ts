import { isDeepStrictEqual } from 'node:util';
import type { ConnectRequest, DemoControls } from '#shared/api/engine.ts';
import type { ActionIntent, WorldAddress } from '#shared/api/link.ts';
import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import type { Task } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { addressQualifiers } from '#shared/base/distinguish.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { holdsRedaction } from '#shared/data/redaction.ts';
import type { Controls } from '../awp/link/controls.ts';
import { Link, type KeptSnapshot } from '../awp/link/link.ts';
import { Teleop } from './teleop/teleop.ts';
import { stoppableIn } from './teleop/world-stop.ts';
import type { OpenSource } from '../sources/open-source.ts';
import type { Recorder } from '../sources/recorder.ts';

/** One world in the studio: one recording, fed by a link that is replaced each time the world is dialled anew. */
export class LiveSource implements OpenSource {
  readonly id: string;
  readonly recorder: Recorder;
  readonly teleop: Teleop;
  /** The window whose lease covers this source's actions: the last that started any. */
  commander: object | undefined;
  demo: DemoControls | undefined;
  /** Distinguishes it from another source of the same world. */
  qualifier: string | undefined;
  /** The sources that hold what a takeover could not bind with its embodiment, such as an arm's gripper. */
  companions: LiveSource[] = [];
  readonly #onChange: () => void;
  #request: ConnectRequest;
  #link: Link;
  #opened: { choices: SessionChoices; manifest: WorldManifest | undefined } | undefined;
  #worldName: string | undefined;
  #connections = 0;
  #opensAtOnce = false;
  /** These last as long as the address does, through any change of role or grants. */
  #snapshots: KeptSnapshot[] = [];
  #task: Task | undefined;

  constructor(id: string, recorder: Recorder, request: ConnectRequest, onChange: () => void) {
    this.id = id;
    this.recorder = recorder;
    this.#request = request;
    this.#onChange = onChange;
    this.teleop = new Teleop({ record: recorder.record, onChange });
    this.#link = this.#createLink(false);
  }

  get link(): Link {
    return this.#link;
  }

  /** Nothing unless a session is open. */
  get controls(): Controls | undefined {
    return this.#link.status.phase === 'open' ? this.#link.controls() : undefined;
  }

  get request(): ConnectRequest {
    return this.#request;
  }

  get world(): WorldAddress {
    return this.#request.address;
  }

  get qualifiers(): string[] {
    return addressQualifiers(this.#request.address.url);
  }

  get info(): Extract<OpenSource['info'], { kind: 'live' }> {
    const { world: address, demo, recorder } = this;
    const { drive, ...teleop } = this.teleop.status;
    const choices = this.#opened && { ...this.#opened.choices, task: this.#task };
    return {
      kind: 'live',
      ...recorder.redactor.scrub({
        name: [this.#worldName ?? address.url, this.qualifier].filter(Boolean).join(' · '),
        control: {
          address,
          status: this.#link.status,
          teleop,
          choices,
          opensAtOnce: this.#opensAtOnce,
          stoppable: this.controls ? stoppableIn(this.controls) : [],
          demo,
        },
      }),
    };
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): Promise<unknown> {
    return this.recorder.query(name, args, cursor);
  }

  /** Disarms first, so that the neutral setpoint is sent before the session ends. */
  disconnect(): Promise<void> {
    this.teleop.disarm();
    return this.#link.close();
  }

  async close(): Promise<void> {
    this.teleop.close();
    await this.#link.close();
    await this.recorder.close();
  }

  /** A failure is reported by the link's status, so this resolves with the manifest or with nothing. */
  async dial() {
    const manifest = await this.#link.connect().catch(() => undefined);
    this.#worldName = manifest?.world.name ?? this.#worldName;
    this.#onChange();
    return manifest;
  }

  /** Probe mode lasts as long as the address does. */
  async redial(
    request: ConnectRequest = this.#request,
    probe = this.#link.status.probe !== undefined && request.address.url === this.#request.address.url,
  ) {
    await this.disconnect();
    if (request.address.url !== this.#request.address.url) [this.#snapshots, this.#task] = [[], undefined];
    this.#request = request;
    this.#link = this.#createLink(probe);
    this.#onChange();
    return this.dial();
  }

  async open(choices: SessionChoices, transferToken?: string): Promise<void> {
    await this.#link.open(choices, transferToken);
    if (choices.embodiments.length > 0) this.#task = choices.task;
    this.#opened = { choices, manifest: this.#link.manifest };
    this.#onChange();
  }

  /** Keeps the window from offering the session form while `open` chooses a session itself. */
  async whileOpening(open: () => Promise<unknown>): Promise<void> {
    this.#opensAtOnce = true;
    try {
      await open();
    } finally {
      this.#opensAtOnce = false;
      this.#onChange();
    }
  }

  async updateTask(task: Task): Promise<void> {
    await this.#link.updateTask(task);
    this.#task = task;
    if (this.#opened) this.#opened.choices = { ...this.#opened.choices, task };
    this.#onChange();
  }

  /** The last session's choices, if they were made under this very manifest. */
  choicesUnder(manifest: WorldManifest): SessionChoices | undefined {
    return isDeepStrictEqual(manifest, this.#opened?.manifest) ? this.#opened?.choices : undefined;
  }

  submit(intent: ActionIntent): Promise<string> {
    if (!holdsRedaction(intent.params)) return this.#link.submit(intent);
    const detail =
      'The world’s manifest has it redacted from recordings, so the studio does not know the real value.';
    throw new ProblemError({
      kind: 'invalid-input',
      title: 'A param is a redacted value',
      detail,
      advice: 'Type it again.',
    });
  }

  #createLink(probe: boolean): Link {
    const { address, token } = this.#request;
    this.recorder.redactor.protect(token);
    return new Link({
      address,
      token,
      probe,
      snapshots: this.#snapshots,
      record: this.recorder.record,
      room: this.recorder.room,
      onStatus: this.#onChange,
      nextConnection: () => ++this.#connections,
    });
  }
}
