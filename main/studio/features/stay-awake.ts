import type { SourceInfo } from '#shared/api/engine.ts';
import type { TapInfo } from '#shared/api/tap.ts';
import { heldBy } from '#shared/api/control-route.ts';
import type { Core } from '../core/feature.ts';
import type { WakeNeed } from '../core/platform.ts';
import type { Taps } from './taps.ts';

/** A sleep cuts off whatever can move a machine. The demo moves none, and would keep a forgotten laptop on for good. */
function wakeNeedOf(sources: SourceInfo[], taps: TapInfo[]): WakeNeed {
  // A gamepad does not count as activity, so the screen would go dark in mid-drive.
  if (sources.some(({ control }) => control?.teleop.phase === 'armed')) return 'display';
  const demoUrls = sources.flatMap(({ control }) => (control?.demo ? control.address.url : []));
  const isAtWork = (source: SourceInfo) => {
    const { tap, control } = source;
    if (!tap) return heldBy(source).length > 0 && !demoUrls.includes(control?.address.url ?? '');
    return tap.agent.isConnected && taps.some(({ id, isDemo }) => id === tap.id && !isDemo);
  };
  return sources.some(isAtWork) ? 'system' : 'nothing';
}

export function stayAwakeFeature(
  { sources, platform }: Pick<Core, 'sources' | 'platform'>,
  taps: Pick<Taps, 'infos'>,
) {
  let current: WakeNeed = 'nothing';
  return {
    stateChanged(): void {
      const need = wakeNeedOf(sources.infos, taps.infos);
      if (need !== current) platform.stayAwake((current = need));
    },
  };
}
