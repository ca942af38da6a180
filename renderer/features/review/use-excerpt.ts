import { useEffect, useState } from 'react';
import type { ExcerptChoices, ExcerptListing } from '#shared/api/review.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';

/** A range that is being dragged changes many times a second. */
const SETTLE_MS = 150;

/** The excerpt that these very choices make, or why there is none; neither while it is being made. */
export function useExcerpt(choices: ExcerptChoices): { listing?: ExcerptListing; problem?: Problem } {
  const { id, file } = useSourceInfo();
  const key = JSON.stringify({ ...choices, session: file?.sessions?.shown?.ref });
  const [made, setMade] = useState<{ key: string; listing?: ExcerptListing; problem?: Problem }>();
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(() => {
      void engine
        .prepareExcerpt(id, JSON.parse(key) as ExcerptChoices)
        .then(
          (listing) => ({ listing }),
          (error: unknown) => ({ problem: toProblem(error) }),
        )
        .then((outcome) => isCurrent && setMade({ key, ...outcome }));
    }, SETTLE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [id, key]);
  return made?.key === key ? made : {};
}
