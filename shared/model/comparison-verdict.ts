import type { Comparison } from './comparison.ts';
import { formatCount } from '../base/format.ts';

/** A damaged run may differ in what it has lost. */
export const areSame = ({ first, losses }: Comparison) => !first && !losses.some(({ isDamage }) => isDamage);

/** For runs in which no divergence was found. */
export function describeAgreement(comparison: Comparison): string {
  const actions = formatCount(comparison.rows.length, 'action');
  if (!areSame(comparison))
    return `The runs cannot be shown to be the same, since records are missing. What is left agrees in ${actions}.`;
  return `The runs are the same in ${actions}${comparison.losses.length > 0 ? ', as far as both go' : ''}.`;
}
