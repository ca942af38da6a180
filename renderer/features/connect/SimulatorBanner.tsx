import { CircleAlert } from 'lucide-react';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { Banner, inOneLine } from '../../ui/Banner.tsx';
import { Button } from '../../ui/Button.tsx';

export function SimulatorBanner() {
  const { id } = useSourceInfo();
  const problem = useStudio((studio) => studio.engine?.simulatorProblems[id]);
  return (
    problem && (
      <Banner
        tone="warn"
        icon={CircleAlert}
        title={`${problem.title}.`}
        actions={<Button onClick={() => attempt(engine.dismissSimulatorProblem(id))}>Dismiss</Button>}
      >
        {inOneLine(problem)}
      </Banner>
    )
  );
}
