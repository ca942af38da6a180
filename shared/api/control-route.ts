// The ways to take control of an embodiment and to give it back, in the words that the user is shown.
import type { SourceControl } from './engine.ts';
import type { TappedAgentStatus } from './tap.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';

interface Situation {
  manifest: WorldManifest;
  embodiment: string;
  /** What the studio's own session holds. */
  held?: string[];
  tapped?: TappedAgentStatus[];
  hasTransferToken?: boolean;
  /** The world has answered an open with `AWP_EMBODIMENT_UNAVAILABLE`, which is the only way to learn it. */
  isTaken?: boolean;
  /** The world has answered `session.transfer` as an unknown method. */
  lacksTransfer?: boolean;
}

export type ControlRoute = { title: string; detail: string } & (
  | { route: 'held' | 'free' | 'shared' | 'token' | 'none' }
  | { route: 'tap'; agent: TappedAgentStatus }
);

const NEEDS_NEW_SESSION = 'will need a new session to regain control.';
export const RELEASE_WARNING = 'An agent may take the embodiment and move it at once.';

/** What a source's own session holds now. */
export function heldBy({ control }: { control?: Pick<SourceControl, 'status' | 'choices'> }): string[] {
  if (control?.status.phase !== 'open' && control?.status.phase !== 'resuming') return [];
  const { choices, status } = control;
  return (choices?.embodiments ?? []).filter((id) => !status.transferred?.includes(id));
}

const holderAmong = (tapped: TappedAgentStatus[], embodiment: string) =>
  tapped.find(({ session }) => session?.state !== 'ended' && session?.embodiments.includes(embodiment));

const none = (detail: string): ControlRoute => ({ route: 'none', title: 'Control cannot be taken', detail });

export function controlRoute({
  manifest,
  embodiment,
  held = [],
  tapped = [],
  hasTransferToken,
  isTaken,
  lacksTransfer,
}: Situation): ControlRoute {
  const declared = manifest.embodiments.find(({ id }) => id === embodiment);
  if (!declared) return none(`The world has no embodiment ${embodiment}.`);
  if (held.includes(embodiment))
    return {
      route: 'held',
      title: 'You have control',
      detail: `Your session holds ${embodiment}.`,
    };
  if (declared.shared_control)
    return {
      route: 'shared',
      title: 'Share control',
      detail: `Others can command it too. The world’s rule: ${declared.arbitration ?? ''}`,
    };
  if (hasTransferToken && !lacksTransfer)
    return {
      route: 'token',
      title: 'Take over with the transfer token',
      detail: `Its holder’s actions end, and it ${NEEDS_NEW_SESSION}`,
    };

  const holder = holderAmong(tapped, embodiment);
  if (!holder && !isTaken)
    return {
      route: 'free',
      title: 'Take control',
      detail: `No session is known to hold ${embodiment}. If one does, the world will refuse.`,
    };
  const name = holder?.name ?? 'Another session';
  if (lacksTransfer)
    return none(
      `${name} holds ${embodiment}, and this world has no transfer. The holder has to close its session.`,
    );
  if (!holder)
    return none(
      `${name} holds ${embodiment}, and AWP has no forced takeover. Ask it for a transfer token, or run it through the tap.`,
    );
  if (!holder.isConnected || holder.session?.state !== 'open')
    return none(
      `${name} holds ${embodiment} and is disconnected. Wait until it resumes, or until its reconnect window has passed.`,
    );
  const detail = `The tap asks for a transfer on the agent’s connection. Its actions end, and it ${NEEDS_NEW_SESSION}`;
  return { route: 'tap', agent: holder, title: `Take over from ${name}`, detail };
}

/** Who has an embodiment, as far as the studio can tell: AWP shows no other session but through a tap. */
export function controllerOf({ embodiment, held = [], tapped = [], isTaken }: Omit<Situation, 'manifest'>): {
  who: 'you' | 'agent' | 'other' | 'nobody-known';
  name?: string;
} {
  const holder = holderAmong(tapped, embodiment);
  if (held.includes(embodiment)) return { who: 'you', name: 'You' };
  if (holder) return { who: 'agent', name: holder.name ?? 'A tapped agent' };
  return isTaken ? { who: 'other', name: 'Another session' } : { who: 'nobody-known' };
}
