import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import { IconButton } from './Button.tsx';

export function ToastItem({
  dismissal = 'Dismiss',
  duration,
  onDismiss,
  children,
}: {
  dismissal?: string;
  duration?: number;
  onDismiss: () => void;
  children: ReactNode;
}) {
  return (
    <Toast.Root
      className="toast"
      duration={duration}
      onOpenChange={onDismiss}
      onEscapeKeyDown={(event) => duration === Infinity && event.preventDefault()}
    >
      {children}
      <Toast.Close asChild>
        <IconButton icon={X} label={dismissal} />
      </Toast.Close>
    </Toast.Root>
  );
}
