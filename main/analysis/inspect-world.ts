import type { WorldAddress } from '#shared/api/link.ts';
import type { Profile } from '#shared/awp/tables/profiles.ts';
import { ProblemError, toProblem } from '#shared/base/problem.ts';
import type { FindingGroup } from '#shared/model/finding.ts';
import { Fold } from '#shared/model/fold.ts';
import { Checker } from '#shared/rules/checker.ts';
import { Tables } from '#shared/tables/tables.ts';
import { fetchManifest } from '../awp/link/fetch-manifest.ts';
import { PageStore } from '../recording/page-store.ts';
import { Redactor } from '../sources/redactor.ts';

export const isWorldUrl = (address: string) => /^wss?:\/\//i.test(address);

/** A live world's manifest, and what the rules find in the handshake that brought it. Neither holds the token. */
export async function inspectWorld(
  address: WorldAddress,
  token: string | undefined,
  profiles: readonly Profile[] = [],
): Promise<{ manifest: unknown; findings: FindingGroup[] }> {
  const redactor = new Redactor();
  redactor.protect(token);
  const fold = new Fold(new Tables(new PageStore()), {
    fromNs: 0,
    // Records are read back only for submissions, and there are none.
    recordAt: () => undefined,
    createChecker: (facts) => new Checker(facts),
  });
  fold.profiles = profiles;
  let timeNs = 0;
  const manifest = await fetchManifest(address, token, (entry) => {
    fold.apply({ ...redactor.redact(entry), timeNs: ++timeNs });
  }).catch((error: unknown) => {
    throw new ProblemError(redactor.scrub(toProblem(error)));
  });
  const findings = fold.findings.groupsAt(Infinity).map((group) => ({ ...group, timeNs: 0 }));
  return { manifest: redactor.scrub(manifest), findings };
}
