import { clsx } from 'clsx';
import { Dialog } from 'radix-ui';
import type { ReactNode, SubmitEvent } from 'react';
import { showDialog } from '../dialog.ts';
import { Button } from '../../ui/Button.tsx';

interface SheetProps {
  title: string;
  className?: string;
  /** Without it there is nothing to submit. */
  verb?: string;
  /** The verb cannot be undone. */
  isFinal?: boolean;
  dismissal?: string;
  isReady?: boolean;
  /** What else stands beside the buttons. */
  aside?: ReactNode;
  onSubmit?: () => void;
  children: ReactNode;
}

/** A small form over the workspace. It is not modal, so that a stop control is never behind it. */
export function Sheet({
  title,
  className,
  verb,
  isFinal,
  dismissal = 'Cancel',
  isReady = true,
  aside,
  onSubmit,
  children,
}: SheetProps) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (isReady) onSubmit?.();
  };
  return (
    <Dialog.Root open modal={false} onOpenChange={() => showDialog()}>
      <Dialog.Content
        asChild
        aria-describedby={undefined}
        onInteractOutside={(event) => event.preventDefault()}
      >
        <form className={clsx('floating stack question sheet', className)} onSubmit={submit}>
          <Dialog.Title>{title}</Dialog.Title>
          {children}
          <div className="row">
            {aside}
            <span className="grow" />
            <Dialog.Close asChild>
              <Button>{dismissal}</Button>
            </Dialog.Close>
            {verb && (
              <Button look={isFinal ? 'stop' : 'primary'} type="submit" disabled={!isReady}>
                {verb}
              </Button>
            )}
          </div>
        </form>
      </Dialog.Content>
    </Dialog.Root>
  );
}
