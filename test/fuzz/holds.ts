import fc from 'fast-check';

const { FUZZ_SEED, FUZZ_PROPERTY_MS } = process.env;
/** A longer run goes in batches, so that it is never cut off while it shrinks a failure. */
const RUNS_PER_QUICK_RUN = 2;

/** The options of a test whose quick run takes a second or two. A longer run has no timeout. */
export const PATIENT = { timeout: FUZZ_SEED === undefined ? 180_000 : 0 };

/** Asserts a property: `numRuns` times from a fixed seed, or for its share of `npm run fuzz`. */
export async function holds(property, numRuns) {
  if (FUZZ_SEED === undefined) return fc.assert(property, { seed: 1, numRuns });
  const endMs = Date.now() + Number(FUZZ_PROPERTY_MS);
  for (let seed = Number(FUZZ_SEED); Date.now() < endMs; seed++)
    await fc.assert(property, { seed, numRuns: numRuns * RUNS_PER_QUICK_RUN });
}
