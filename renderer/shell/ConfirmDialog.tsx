import { AlertDialog } from 'radix-ui';
import { useConfirmation } from '../sdk/confirmation.ts';
import { Button } from '../ui/Button.tsx';

export function ConfirmDialog() {
  const confirmation = useConfirmation((state) => state.confirmation);
  if (!confirmation) return null;
  return (
    <AlertDialog.Root open onOpenChange={() => useConfirmation.setState({ confirmation: undefined })}>
      <AlertDialog.Overlay className="backdrop" />
      <AlertDialog.Content className="floating stack question">
        <AlertDialog.Title>{confirmation.title}</AlertDialog.Title>
        <AlertDialog.Description>{confirmation.consequence}</AlertDialog.Description>
        <div className="row">
          <AlertDialog.Cancel asChild>
            <Button>{confirmation.refusal}</Button>
          </AlertDialog.Cancel>
          <AlertDialog.Action asChild>
            <Button look="primary" onClick={confirmation.proceed}>
              {confirmation.verb}
            </Button>
          </AlertDialog.Action>
        </div>
      </AlertDialog.Content>
    </AlertDialog.Root>
  );
}
