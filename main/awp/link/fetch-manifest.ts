import type { WorldAddress } from '#shared/api/link.ts';
import { STANDARD_MODALITIES } from '#shared/awp/tables/modalities.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { systemClock } from '../../system/timing.ts';
import { addressProblem } from './address.ts';
import { createDialler } from './dialler.ts';
import { initialize } from './handshake.ts';
import { Journal } from './journal.ts';

/** Calls `initialize` and hangs up, so no session is opened. The manifest is not judged. */
export async function fetchManifest(
  address: WorldAddress,
  token: string | undefined,
  record: (entry: Entry) => void,
): Promise<unknown> {
  const problem = addressProblem(address, token);
  if (problem) throw new ProblemError(problem);
  const [journal, clock] = [new Journal(record), systemClock];
  const dial = createDialler({ address, journal, clock, nextConnection: () => 1 });
  // Probe mode reads on past a fault, so that the fault can be reported.
  const access = { address, token, dial, journal, clock, isProbing: () => true };
  const { connection, result } = await initialize(access, STANDARD_MODALITIES, new AbortController().signal);
  await connection.close();
  return result;
}
