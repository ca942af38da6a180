import { createHash } from 'node:crypto';
import { shownAddress } from '../../system/file-address.ts';
import { download, type RemoteVersion } from './download.ts';
import { faults } from './remote-bytes.ts';

/** All that is known of a remote file, for another thread. */
export interface RemoteFileFacts {
  version: RemoteVersion;
  bytes: number;
  sha256: string | undefined;
}

/** A file on a server, as it was when it was opened. It is not polled: a change shows when more of it is fetched. */
export class RemoteFile {
  /** Without what may be a secret. */
  readonly path: string;
  readonly version: RemoteVersion;
  /** How much of it was read. */
  bytes: number;
  #sha256: string | undefined;

  constructor({
    version,
    bytes = version.size ?? 0,
    sha256,
  }: Partial<RemoteFileFacts> & { version: RemoteVersion }) {
    [this.path, this.version, this.bytes, this.#sha256] = [
      shownAddress(version.address),
      version,
      bytes,
      sha256,
    ];
  }

  get facts(): RemoteFileFacts {
    return { version: this.version, bytes: this.bytes, sha256: this.#sha256 };
  }

  get isCopied(): boolean {
    return this.#sha256 !== undefined;
  }

  noteCopied(bytes: number, sha256: string): void {
    [this.bytes, this.#sha256] = [bytes, sha256];
  }

  state(): Promise<'same' | 'overwritten'> {
    return Promise.resolve(faults.has(this.version) ? 'overwritten' : 'same');
  }

  requireUnchanged(): Promise<boolean> {
    const fault = faults.get(this.version);
    return fault ? Promise.reject(fault) : Promise.resolve(false);
  }

  /** All of the file, for a reader that copies it. Its hash is noted once the end is reached. */
  async *copy(signal: AbortSignal | undefined): AsyncGenerator<Buffer> {
    const digest = createHash('sha256');
    let bytes = 0;
    for await (const piece of download(this.version, { signal })) {
      digest.update(piece);
      bytes += piece.length;
      yield piece;
    }
    this.noteCopied(bytes, digest.digest('hex'));
  }

  /** For a file that is read in place, this fetches all of it. */
  async sha256(signal: AbortSignal): Promise<string> {
    if (this.#sha256 !== undefined) return this.#sha256;
    const digest = createHash('sha256');
    for await (const piece of download(this.version, { signal })) digest.update(piece);
    return digest.digest('hex');
  }
}
