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

/** Keeps a failure within the view that had it. */
export function Boundary({ children }: { children: ReactNode }) {
  return <ErrorBoundary FallbackComponent={Fallback}>{children}</ErrorBoundary>;
}
