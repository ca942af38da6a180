import { Plus, X } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Mapping } from '#shared/control/teleop/mapping.ts';
import { keyObjection } from '#shared/control/teleop/review.ts';
import { announce } from '../../../sdk/studio.ts';
import { readInput } from '../state/teleop-input.ts';
import { stopListening } from '../state/teleop.ts';
import { Button, IconButton } from '../../../ui/Button.tsx';
import { buttonLabel } from '../look/teleop-look.tsx';

const LISTEN_MS = 16;
/** By `MouseEvent.button`. They are read while the mouse is locked to a game. */
const SIDE_BUTTONS: Record<number, string> = { 3: 'MouseBack', 4: 'MouseForward' };

export const NONE = { value: '', label: 'none' } as const;

export interface Editing {
  mapping: Mapping;
  manifest: WorldManifest;
  /** Any edit withdraws the confirmation. */
  edit: (change: Partial<Mapping>) => void;
}

interface BindingProps {
  label: string;
  buttons: string[];
  /** The fewest that it may have. */
  least?: number;
  onChange: (buttons: string[]) => void;
}

/** Keys and pad buttons, added by pressing them. */
export function Binding({ label, buttons, least = 0, onChange }: BindingProps) {
  const [isListening, setListening] = useState(false);
  const bind = (name: string | undefined) => {
    if (name === undefined) return;
    setListening(false);
    const detail = keyObjection(name);
    if (detail) announce({ kind: 'invalid-input', title: `${buttonLabel(name)} cannot be used`, detail });
    else if (name !== 'Escape' && !buttons.includes(name)) onChange([...buttons, name]);
  };
  const onPadButton = useEffectEvent(bind);
  useEffect(() => {
    if (!isListening) return undefined;
    stopListening();
    const before = readInput().held;
    const isNew = (name: string) => name.startsWith('Gamepad') && !before.includes(name);
    const timer = setInterval(() => onPadButton(readInput().held.find(isNew)), LISTEN_MS);
    return () => clearInterval(timer);
  }, [isListening]);

  return (
    <span className="binding" role="group" aria-label={label}>
      {buttons.map((name) => (
        <Button
          key={name}
          className="binding-key"
          aria-label={`Remove ${buttonLabel(name)}`}
          disabled={buttons.length <= least}
          onClick={() => onChange(buttons.filter((other) => other !== name))}
        >
          {buttonLabel(name)}
          <X />
        </Button>
      ))}
      <IconButton
        icon={Plus}
        label={`Add a key or button: ${label}`}
        aria-pressed={isListening}
        onClick={() => setListening(!isListening)}
        onBlur={() => setListening(false)}
        onKeyDown={(event) => {
          if (!isListening || event.code === 'Tab') return;
          event.preventDefault();
          bind(event.code);
        }}
        onMouseDown={({ button }) => isListening && bind(SIDE_BUTTONS[button])}
        // Space would press this button again as it comes up.
        onKeyUp={(event) => buttons.includes(event.code) && event.preventDefault()}
      />
      {isListening && <span className="muted">Press it…</span>}
    </span>
  );
}

export const replaced = <Item,>(items: Item[], at: number, change: Partial<Item>): Item[] =>
  items.map((item, index) => (index === at ? { ...item, ...change } : item));
