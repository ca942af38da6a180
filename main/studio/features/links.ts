import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import type { Destination, LinksApi } from '#shared/api/links.ts';
import { declined } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { formatMomentLink, parseMomentLink } from '#shared/data/moment-link.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import { resolveAddress } from '../../system/file-address.ts';
import { scratchOf } from '../../system/scratch.ts';
import type { Core } from '../core/feature.ts';
import type { Files } from './files.ts';

const isInside = (path: string, folder: string) => path.startsWith(resolve(folder) + sep);

/** Makes and follows links to moments. It is handed nothing that could dial a world. */
export class Links {
  readonly #core: Pick<Core, 'home' | 'sources' | 'changed'>;
  readonly #files: Pick<Files, 'open'>;
  #waiting: Destination | undefined;

  constructor(core: Pick<Core, 'home' | 'sources' | 'changed'>, files: Pick<Files, 'open'>) {
    [this.#core, this.#files] = [core, files];
  }

  get state() {
    return { hasDestination: this.#waiting !== undefined };
  }

  api(): LinksApi {
    return {
      linkTo: (id, moment) => {
        const source = this.#addressOf(this.#core.sources.get(id));
        if (isInside(source, scratchOf(this.#core.home)))
          throw declined('There is no link to an uploaded file', {
            detail: 'A browser does not tell where a file is.',
            advice: 'Open it by its URL, or name it to `awp-studio serve`.',
          });
        return formatMomentLink({ ...moment, source });
      },
      followLink: (link) => this.follow(link),
      takeDestination: () => {
        const destination = this.#waiting;
        this.handOver(undefined);
        return destination;
      },
    };
  }

  /** Leaves it for a window, of which there may be none yet. */
  handOver(destination: Destination | undefined): void {
    this.#waiting = destination;
    this.#core.changed();
  }

  async follow(link: string): Promise<Destination> {
    const { source: named, ...moment } = parseMomentLink(link);
    if (!isRemote(named) && !isAbsolute(named))
      throw declined('That link names a file of another system', { detail: named });
    const address = resolveAddress(named);
    const open = this.#core.sources.all.find(
      (source) => this.#addressOf(source) === address && !source.info.file?.problem,
    );
    if (open) return { source: open.id, moment };
    // Merely looking at a path such as \\host\share or /net/host reaches that host, so only known folders go unasked.
    if (![homedir(), tmpdir(), this.#core.home].some((folder) => isInside(address, folder)))
      return { address, moment };
    const [source = ''] = await this.#files.open([address]);
    return { source, moment };
  }

  /** A file's path is already without its secrets. A world is linked to by its flight recording. */
  #addressOf({ id, info }: OpenSource): string {
    return info.file?.path ?? join(this.#core.home, 'recordings', id);
  }
}
