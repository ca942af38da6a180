import { X, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Problem } from '#shared/base/problem.ts';
import { IconButton } from './Button.tsx';
import type { Tone } from './messages.tsx';

interface BannerProps {
  tone: Tone;
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
  isDismissible?: boolean;
  isLoud?: boolean;
}

export function Banner({ tone, icon: Icon, title, children, actions, isDismissible, isLoud }: BannerProps) {
  const [isShown, setShown] = useState(true);
  if (!isShown) return null;
  return (
    <div className="banner" data-tone={tone} data-loud={isLoud} role={tone === 'fault' ? 'alert' : 'status'}>
      <Icon />
      <p className="grow">
        <strong>{title}</strong> {children}
      </p>
      {actions}
      {isDismissible && <IconButton icon={X} label="Dismiss" onClick={() => setShown(false)} />}
    </div>
  );
}

export const inOneLine = ({ code, detail, advice }: Problem) =>
  [code && `${code}.`, detail, advice].filter(Boolean).join(' ');
