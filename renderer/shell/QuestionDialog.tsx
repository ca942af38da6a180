import { AlertDialog } from 'radix-ui';
import { useQuestion } from '../sdk/question.ts';
import { Button } from '../ui/Button.tsx';

export function QuestionDialog() {
  const question = useQuestion((state) => state.question);
  if (!question) return null;
  return (
    <AlertDialog.Root open onOpenChange={() => useQuestion.setState({ question: undefined })}>
      <AlertDialog.Overlay className="backdrop" />
      <AlertDialog.Content className="floating stack question">
        <AlertDialog.Title>{question.title}</AlertDialog.Title>
        <AlertDialog.Description>{question.consequence}</AlertDialog.Description>
        <div className="row">
          <AlertDialog.Cancel asChild>
            <Button>{question.refusal}</Button>
          </AlertDialog.Cancel>
          <AlertDialog.Action asChild>
            <Button look="primary" onClick={question.proceed}>
              {question.verb}
            </Button>
          </AlertDialog.Action>
        </div>
      </AlertDialog.Content>
    </AlertDialog.Root>
  );
}
