import { Ghost } from 'lucide-react';
import { describeShadow, NEVER_RAN, shadowOf } from '#shared/awp/shadow-extension.ts';
import { useManifest } from '../../sdk/source.ts';
import { Banner } from '../../ui/Banner.tsx';

/** It cannot be dismissed, since every view under it shows motion that the agent did not cause. */
export function ShadowBanner() {
  const shadow = shadowOf(useManifest());
  return (
    shadow && (
      <Banner tone="violet" icon={Ghost} title={describeShadow(shadow)}>
        {NEVER_RAN}
      </Banner>
    )
  );
}
