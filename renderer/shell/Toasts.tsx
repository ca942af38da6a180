import { Toast } from 'radix-ui';
import { Slot } from '../sdk/registry.tsx';
import { SHORTCUTS } from '../sdk/shortcuts.ts';
import { dismissToast, useStudio } from '../sdk/studio.ts';
import { Button } from '../ui/Button.tsx';
import { Note, ProblemNote } from '../ui/messages.tsx';
import { ToastItem } from '../ui/ToastItem.tsx';

export function Toasts() {
  const toasts = useStudio((studio) => studio.toasts);
  return (
    <Toast.Provider duration={10_000}>
      <Slot name="toasts" />
      {toasts.map(({ id, news, undo }) => (
        <ToastItem key={id} onDismiss={() => dismissToast(id)}>
          {typeof news === 'string' ? (
            <Note tone="good">
              {news}
              {undo && (
                <div className="row">
                  <Toast.Action asChild altText="Undo">
                    <Button onClick={undo}>Undo</Button>
                  </Toast.Action>
                </div>
              )}
            </Note>
          ) : (
            <ProblemNote problem={news} />
          )}
        </ToastItem>
      ))}
      <Toast.Viewport className="toasts stack" hotkey={[SHORTCUTS.notices]} />
    </Toast.Provider>
  );
}
