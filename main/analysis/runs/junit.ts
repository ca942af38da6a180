// Scored runs as JUnit XML: a suite for each group, and a case for each run.
import { writeFile } from 'node:fs/promises';
import { printable } from '#shared/base/format.ts';
import { groupRuns } from '#shared/runs/groups.ts';
import type { Run } from '#shared/runs/run.ts';
import { describeComparison, formatMetric, OUTCOME_WORDS, runNameOf } from '#shared/runs/run-words.ts';
import { html as xml } from '../exports/html.ts';
import type { RunsReport, RunsRequest } from './score-runs.ts';

interface Case {
  name: string;
  classname: string;
  seconds?: number;
  fault?: { kind: 'failure' | 'error'; message: string };
  properties?: [name: string, value: string][];
}

function faultOf({ success, problems, outcome, worst_s }: Run, condition: string | undefined): Case['fault'] {
  if (success === null) return { kind: 'error', message: `It was not judged. ${problems.join(' ')}` };
  const why =
    condition === undefined ? `Its outcome is “${OUTCOME_WORDS[outcome]}”` : `${condition} does not hold`;
  return success
    ? undefined
    : { kind: 'failure', message: `${why}. See ${worst_s.toFixed(3)} s of its file.` };
}

function caseOf(run: Run, condition: string | undefined): Case {
  return {
    name: runNameOf(run),
    classname: run.file,
    seconds: run.length_s,
    fault: faultOf(run, condition),
    properties: Object.entries(run.metrics).map(([name, value]) => [
      name,
      typeof value === 'number' ? String(value) : formatMetric(value),
    ]),
  };
}

function suitesOf({ runs, unreadable, damaged, baseline }: RunsReport, { by, success }: RunsRequest) {
  // By tag, a run would be a case more than once.
  const grouping = by.filter((key) => key !== 'tag');
  const suites = groupRuns(runs, grouping, []).map(({ group, members }): [string, Case[]] => [
    group.label,
    members.map((run) => caseOf(run, success)),
  ]);
  const files = [...unreadable, ...damaged, ...(baseline?.unreadable ?? []), ...(baseline?.damaged ?? [])];
  if (files.length > 0)
    suites.push([
      'Files',
      files.map(({ file, problem }) => ({
        name: 'can be read',
        classname: file,
        fault: { kind: 'error', message: problem },
      })),
    ]);
  if (baseline) {
    const fault = { kind: 'failure', message: describeComparison(baseline).join(' ') } as const;
    suites.push([
      'Baseline',
      [
        {
          name: 'success has not fallen',
          classname: 'baseline',
          fault: baseline.regressed ? fault : undefined,
        },
      ],
    ]);
  }
  return suites;
}

const counts = (cases: Case[]) => {
  const count = (kind: string) => cases.filter(({ fault }) => fault?.kind === kind).length;
  return xml`tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}"`;
};

function* linesOf(suites: [string, Case[]][]) {
  yield xml`<?xml version="1.0" encoding="UTF-8"?>`;
  yield xml`<testsuites name="runs" ${counts(suites.flatMap(([, cases]) => cases))}>`;
  for (const [title, cases] of suites) {
    yield xml`  <testsuite name="${title}" ${counts(cases)}>`;
    for (const { name, classname, seconds = 0, fault, properties = [] } of cases) {
      yield xml`    <testcase name="${name}" classname="${classname}" time="${seconds.toFixed(3)}">`;
      const listed = properties.map(([key, value]) => xml`<property name="${key}" value="${value}"/>`);
      if (listed.length > 0) yield xml`      <properties>${listed}</properties>`;
      if (fault) yield xml`      <${fault.kind} message="${fault.message}"/>`;
      yield xml`    </testcase>`;
    }
    yield xml`  </testsuite>`;
  }
  yield xml`</testsuites>`;
}

export function writeJunit(path: string, report: RunsReport, request: RunsRequest): Promise<void> {
  // XML has no way to hold most control characters, nor these two.
  const lines = Array.from(linesOf(suitesOf(report, request)), ({ text }) =>
    printable(text).replace(/[\ufffe\uffff]/g, ' '),
  );
  return writeFile(path, `${lines.join('\n')}\n`);
}
