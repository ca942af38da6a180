import { useEffect, useLayoutEffect, useReducer, useState } from 'react';
import type { ApprovalCard } from '#shared/control/approvals/inbox.ts';
import { ApprovalGuard, SETTLING_MS } from '#shared/control/approvals/approval-guard.ts';

/** The card has to stand still again whenever it comes back into reach, or its buttons may have moved. */
export function useGuard(key: string, state: ApprovalCard['state']) {
  const [guard] = useState(() => new ApprovalGuard());
  const [layoutChanges, noteLayoutChange] = useReducer((count: number) => count + 1, 0);
  const [settledPlace, setSettledPlace] = useState<string>();
  const place = `${layoutChanges}/${state}`;
  useLayoutEffect(() => {
    guard.laidOut([[key, place]], performance.now());
    const timer = setTimeout(() => setSettledPlace(place), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [guard, key, place]);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['focus', 'resize'])
      window.addEventListener(type, noteLayoutChange, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return { guard, isSettled: settledPlace === place };
}
