import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ErrorBoundary, type FallbackProps } from 'react-error-boundary';
import { toProblem } from '#shared/base/problem.ts';
import { Button } from './Button.tsx';
import { Empty } from './messages.tsx';

function Fallback({ error, resetErrorBoundary }: FallbackProps) {
  const { title, detail } = toProblem(error);
  return (
    <Empty
      icon={CircleAlert}
      title="This view stopped working"
      action={<Button onClick={() => resetErrorBoundary()}>Try again</Button>}
    >
      {detail ?? title}
    </Empty>
  );
}

/** Keeps a failure within the view that had it. `explanation` is shown for a failure whose cause is known. */
export function Boundary({ children, explanation }: { children: ReactNode; explanation?: ReactNode }) {
  return (
    <ErrorBoundary fallbackRender={(props) => explanation ?? <Fallback {...props} />}>
      {children}
    </ErrorBoundary>
  );
}
