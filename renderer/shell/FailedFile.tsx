import { CircleAlert } from 'lucide-react';
import type { Problem } from '#shared/base/problem.ts';
import type { FileStatus } from '#shared/data/file-status.ts';
import { openPaths } from '../sdk/open-files.ts';
import { attempt } from '../sdk/studio.ts';
import { inOneLine } from '../ui/Banner.tsx';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/messages.tsx';

/** In place of the views of a file that can no longer be queried. */
export function FailedFile({ file, problem }: { file: FileStatus; problem: Problem }) {
  const again = <Button onClick={() => attempt(openPaths([file.path]))}>Read it again</Button>;
  return (
    <Empty icon={CircleAlert} title={problem.title} action={!file.isPrivate && again}>
      {inOneLine(problem)}
    </Empty>
  );
}
