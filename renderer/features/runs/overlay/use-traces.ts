import { useEffect, useEffectEvent, useState } from 'react';
import type { RunOffers, RunRef, RunsSetup, RunTrace, Traced } from '#shared/api/runs.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { isAggregate } from '#shared/expressions/aggregates.ts';
import { parseExpression, type Node } from '#shared/expressions/parse.ts';
import type { Run } from '#shared/runs/run.ts';
import { engine } from '../../../sdk/engine.ts';
import { keyOf, refOf } from '../state/runs.ts';

/** What a frame is called that one would want to follow. */
const FOLLOWED = /tip|tool|tcp|gripper|hand|effector|(^|_)ee$|base_link|torso/i;
const NO_OFFERS: RunOffers = { signals: [], positions: [], frames: [] };

function firstAggregated(node: Node): Node | undefined {
  if (node.type === 'call' && isAggregate(node.name)) return node.args[0];
  const parts = node.type === 'binary' ? [node.left, node.right] : node.type === 'call' ? node.args : [];
  return parts.map(firstAggregated).find(Boolean);
}

/** What the first metric is taken of, as `x` in `max(x)`; or else the same of the success condition. */
export function defaultSignal({ metrics, success }: RunsSetup, offers: RunOffers): string | undefined {
  for (const text of [...metrics.map(({ expression }) => expression), success ?? []].flat()) {
    const place = firstAggregated(parseExpression(text))?.place;
    if (place) return text.slice(...place);
  }
  return offers.signals[0];
}

export function defaultTrail({ positions: [expression], frames }: RunOffers): Traced | undefined {
  const frame = frames.find((name) => FOLLOWED.test(name)) ?? frames[0];
  return expression === undefined ? (frame === undefined ? undefined : { frame }) : { expression };
}

/** Those of the last run that answered. A file that cannot be read offers nothing, and its trace says why. */
export function useOffers(run: Run | undefined): RunOffers | undefined {
  const [offers, setOffers] = useState<RunOffers>();
  const asked = JSON.stringify(run && refOf(run));
  useEffect(() => {
    let isWanted = true;
    void engine
      .runOffers(JSON.parse(asked) as RunRef)
      .catch(() => NO_OFFERS)
      .then((found) => isWanted && setOffers(found));
    return () => void (isWanted = false);
  }, [asked]);
  return offers;
}

interface Traces {
  /** What they are of. */
  terms: string;
  byRun: Map<string, RunTrace>;
  problem?: Problem;
}

/** A run that is still being recorded has another trace each time that it is scored. */
export const traceKeyOf = (run: Run) => `${run.to_s} ${keyOf(run)}`;

/** Only those of runs that it has not had yet are asked for. */
export function useTraces(runs: Run[], traced: Traced | undefined) {
  const terms = JSON.stringify(traced ?? null);
  const [held, setHeld] = useState<Traces>();
  const known = held?.terms === terms ? held : undefined;
  const missing = traced && !known?.problem ? runs.filter((run) => !known?.byRun.has(traceKeyOf(run))) : [];
  const ask = useEffectEvent(async (): Promise<Traces> => {
    const traces = traced ? await engine.traceRuns(missing.map(refOf), traced) : [];
    const entries = runs.flatMap((run) => {
      const trace = traces[missing.indexOf(run)] ?? known?.byRun.get(traceKeyOf(run));
      return trace ? [[traceKeyOf(run), trace] as const] : [];
    });
    return { terms, byRun: new Map(entries) };
  });
  // While a scoring goes on, the same runs come again and again in new lists.
  const asked = missing.map(traceKeyOf).join();
  useEffect(() => {
    if (asked === '') return undefined;
    let isWanted = true;
    void ask()
      .catch((error: unknown): Traces => ({ terms, byRun: new Map(), problem: toProblem(error) }))
      .then((traces) => isWanted && setHeld(traces));
    return () => void (isWanted = false);
  }, [asked, terms]);
  return known;
}
