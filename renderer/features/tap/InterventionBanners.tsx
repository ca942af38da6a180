import { CirclePause, Hand } from 'lucide-react';
import type { SourceInfo } from '#shared/api/engine.ts';
import { interventionsOn, type TapInfo } from '#shared/api/tap.ts';
import { isTapped, showInterventions } from '../../sdk/taps.ts';
import { Button } from '../../ui/Button.tsx';
import { Banner } from '../../ui/Banner.tsx';

/** On every screen, since a forgotten breakpoint or fault looks like a bug in the agent. */
export function InterventionBanners({ sources, taps }: { sources: SourceInfo[]; taps: TapInfo[] }) {
  return sources.filter(isTapped).map(({ id, name, tap }) => {
    const inForce = interventionsOn(tap.agent);
    if (inForce.length === 0 || !taps.find((each) => each.id === tap.id)?.isListening) return null;
    return (
      <Banner
        key={id}
        tone="violet"
        icon={tap.agent.isStopped ? Hand : CirclePause}
        title={`The studio is intervening on ${name}:`}
        actions={<Button onClick={() => showInterventions(id)}>Show interventions</Button>}
      >
        {inForce.join(' · ')}
      </Banner>
    );
  });
}
