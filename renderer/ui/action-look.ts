import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CirclePlay,
  CircleSlash,
  CircleX,
  Ghost,
  Hand,
  ListOrdered,
  OctagonPause,
  Replace,
  type LucideIcon,
} from 'lucide-react';
import type { ActionPhase } from '#shared/awp/action-reducer.ts';
import type { Tone } from './messages.tsx';

/** Each lifecycle state has one colour and one icon everywhere. A tone is also the name of its theme token. */
export const ACTION_LOOK: Record<ActionPhase, { tone: Tone; icon: LucideIcon }> = {
  submitted: { tone: 'muted', icon: CircleDashed },
  pending_approval: { tone: 'warn', icon: Hand },
  queued: { tone: 'teal', icon: ListOrdered },
  accepted: { tone: 'teal', icon: CircleDot },
  executing: { tone: 'accent', icon: CirclePlay },
  cancelling: { tone: 'warn', icon: OctagonPause },
  completed: { tone: 'good', icon: CircleCheck },
  rejected: { tone: 'fault', icon: Ban },
  failed: { tone: 'fault', icon: CircleX },
  preempted: { tone: 'violet', icon: Replace },
  cancelled: { tone: 'muted', icon: CircleSlash },
  in_shadow: { tone: 'violet', icon: Ghost },
  shadow: { tone: 'violet', icon: Ghost },
  unknown: { tone: 'muted', icon: CircleHelp },
};
