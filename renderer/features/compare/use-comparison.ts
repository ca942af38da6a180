import { use, useEffect, useEffectEvent, useState } from 'react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { unpackComparison, type Comparison, type ComparisonOptions } from '#shared/model/comparison.ts';
import { engine } from '../../sdk/engine.ts';
import { PanelVisibleContext } from '../../sdk/panel.ts';
import { shownSessionOf, sourceIdOf, useSourceInfo } from '../../sdk/source.ts';

/** Compares the source on screen with another, and again when `round` changes. `latest` outlasts a change. */
export function useComparison(other: SourceInfo | undefined, options: ComparisonOptions, round: number) {
  const own = useSourceInfo();
  const isVisible = use(PanelVisibleContext);
  const [answer, setAnswer] = useState<{ key: string; comparison?: Comparison; problem?: Problem }>();
  const isReading = [own, other].some((source) => source?.file?.phase === 'reading');
  const key = JSON.stringify([other?.id, shownSessionOf(other), round, options]);
  const isWanted = isVisible && !isReading && answer?.key !== key;
  const compare = useEffectEvent(
    () => other && engine.compare(sourceIdOf(own.id), sourceIdOf(other.id), options),
  );
  useEffect(() => {
    if (!isWanted) return undefined;
    let isCurrent = true;
    compare()?.then(
      (packed) => isCurrent && setAnswer({ key, comparison: unpackComparison(packed) }),
      (error: unknown) => isCurrent && setAnswer({ key, problem: toProblem(error) }),
    );
    return () => void (isCurrent = false);
  }, [isWanted, key]);
  const { comparison, problem } = answer?.key === key ? answer : {};
  return { key, comparison, problem, latest: answer?.comparison, isReading };
}
