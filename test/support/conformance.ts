import { peer } from './environment.ts';
import { runToEnd } from './processes.ts';

/** The suite validates the manifest on each of its connections, at a second a time. Here it recalls its own verdicts. */
const SUITE = `
import functools, json, sys, awp_conformance.spec as spec
validate = spec.schema_errors
recall = functools.lru_cache(1000)(lambda name, text, sender: validate(name, json.loads(text), sender=sender))
spec.schema_errors = lambda name, instance, *, sender=False: recall(name, json.dumps(instance), sender)
from awp_conformance.cli import main
sys.exit(main())`;

/** Runs the protocol authors' `awp-conformance` to its end. */
export const runConformance = (args, env = {}) => runToEnd(peer('python'), ['-c', SUITE, ...args], env);
