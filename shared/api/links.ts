import type { LinkedMoment } from '../data/moment-link.ts';

/** Where a link leads: to a source that is open by now, or to an address that the user must first agree to read. */
export type Destination = { moment: LinkedMoment } & (
  | { source: string; address?: never }
  | { address: string; source?: never }
);

export interface LinksApi {
  /** The link to a moment of a source. It holds no query and no password. */
  linkTo(source: string, moment: LinkedMoment): string;
  /** Opens a file that is plainly on this machine. It fetches nothing, and dials no world. */
  followLink(link: string): Promise<Destination>;
  /** Where a launch asked to go. Only the first window that asks gets it. */
  takeDestination(): Destination | undefined;
}
