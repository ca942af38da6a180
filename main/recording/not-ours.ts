import { ProblemError } from '#shared/base/problem.ts';

export const notOurs = (kind: string) =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'This is not a recording or an AWP log',
    detail: `It seems to be ${kind}.`,
    advice: 'The studio opens its own .mcap recordings, audit logs, replay bundles and wire traces.',
  });
