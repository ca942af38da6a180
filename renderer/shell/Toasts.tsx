import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import { dismissToast, useStudio } from '../state/studio.ts';
import { IconButton } from '../ui/Button.tsx';
import { ProblemNote } from '../ui/messages.tsx';

export function Toasts() {
  const toasts = useStudio((studio) => studio.toasts);
  return (
    <Toast.Provider duration={10_000}>
      {toasts.map(({ id, problem }) => (
        <Toast.Root key={id} className="toast" onOpenChange={() => dismissToast(id)}>
          <ProblemNote problem={problem} />
          <Toast.Close asChild>
            <IconButton icon={X} label="Dismiss" />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="toasts stack" />
    </Toast.Provider>
  );
}
