import type { LinkPhase } from '#shared/api/link.ts';
import type { Tone } from './messages.tsx';

export const PHASE_LOOK: Record<LinkPhase, { label: string; tone: Tone }> = {
  connecting: { label: 'Connecting', tone: 'warn' },
  negotiated: { label: 'No session', tone: 'muted' },
  opening: { label: 'Opening', tone: 'warn' },
  open: { label: 'Connected', tone: 'good' },
  resuming: { label: 'Reconnecting', tone: 'warn' },
  closing: { label: 'Closing', tone: 'muted' },
  closed: { label: 'Disconnected', tone: 'muted' },
  failed: { label: 'Failed', tone: 'fault' },
};
