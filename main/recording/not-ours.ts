import { declined, ProblemError } from '#shared/base/problem.ts';

export const notOurs = (kind: string) =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'This is not a recording or an AWP log',
    detail: `It seems to be ${kind}.`,
    advice: 'The studio opens MCAP files, ROS 2 bags, audit logs, replay bundles and wire traces.',
  });

/** Another program's file must not pass for a faultless run, or for one in which nothing was done. */
export function requireAwp(
  { foreign }: { foreign: unknown },
  advice = '`awp-studio info` lists its topics.',
): void {
  if (foreign)
    throw declined('There is no AWP in this file', {
      detail: 'It is another program’s MCAP, with topics but no session or action.',
      commandAdvice: advice,
    });
}

const OLD_BAGS = { ros1: 'a ROS 1 bag', sqlite: 'a ROS 2 bag in SQLite (.db3)' };

export const needsConversion = (bag: keyof typeof OLD_BAGS) =>
  new ProblemError({
    kind: 'invalid-input',
    title: 'This bag has to be converted to MCAP first',
    detail: `It seems to be ${OLD_BAGS[bag]}.`,
    advice:
      'Run `rosbags-convert --src BAG --dst FOLDER --dst-storage mcap`, from the Python package rosbags.',
  });
