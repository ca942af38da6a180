// Node 20 gives all warm code to its costliest compiler, which takes a seventh of the CPU of a short process. With a
// core to spare that is free, but tests have none. Later releases have a cheaper compiler for it, and lack this flag.
import { setFlagsFromString } from 'node:v8';

if (process.versions.node.startsWith('20.')) {
  // About ten times V8's own.
  setFlagsFromString('--interrupt-budget=1500000');
  // The commands that tests start load this too. Those of the bench, which never imports it, do not.
  process.env.AWP_TEST_PRELOAD = import.meta.url;
}
