import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { ConnectRequest } from '#shared/api/engine.ts';
import type { TapRequest } from '#shared/api/tap.ts';
import type { ApproverRequest } from '#shared/api/approver.ts';
import type { Crash } from './features/recovery.ts';
import type { Features } from './registry.ts';

/** The library's worker would take a processor from the file that the user is waiting for. */
const LIBRARY_AFTER_FILES_MS = 5000;

/** What to open at launch. */
export type Launch =
  | {
      demo?: TimeModel;
      observe?: ConnectRequest;
      files?: string[];
      /** Where the first of the files opens. */
      atNs?: number;
      /** An `awp-studio://` link, which may be anyone's text. */
      link?: string;
      /** A robot model's file and folders, for the first world. */
      model?: string[];
      tap?: TapRequest;
      approver?: ApproverRequest;
      crash?: Crash;
    }
  | undefined;

/** In the order of the tabs that they open. */
export async function openAtLaunch(
  { worlds, recovery, taps, demo, files, links, approvers, library, robots }: Features,
  launch: Launch,
): Promise<void> {
  library.open(launch?.files ? LIBRARY_AFTER_FILES_MS : 0);
  await worlds.saved.checkKeychain();
  if (launch?.crash) await recovery.reopen(launch.crash);
  if (launch?.tap) await taps.start(launch.tap);
  if (launch?.demo) await demo.open(launch.demo);
  const [source] = launch?.files ? await files.open(launch.files) : [];
  if (source && launch?.atNs !== undefined) links.handOver({ source, moment: { atNs: launch.atNs } });
  if (launch?.link !== undefined) links.handOver(await links.follow(launch.link));
  if (launch?.observe) await worlds.observe(launch.observe);
  if (launch?.approver) await approvers.start(launch.approver);
  if (launch?.model) await robots.bindToFirst(launch.model);
}
