import { Brain } from 'lucide-react';
import { otlpLine } from '#shared/api/tap.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { useStudio } from '../../sdk/studio.ts';
import { CopyField } from '../../sdk/views/CopyField.tsx';
import { Empty, ProblemNote } from '../../ui/messages.tsx';

export function useTap() {
  const { tap } = useSourceInfo();
  return useStudio(({ engine }) => engine?.taps.find(({ id, isListening }) => id === tap?.id && isListening));
}

export function NoReasoning() {
  const { otlpUrl, otlpProblem } = useTap() ?? {};
  const action = otlpUrl && (
    <div className="stack reasoning-setup">
      <CopyField label="For the agent’s environment" text={otlpLine(otlpUrl)} />
      {otlpProblem && <ProblemNote problem={otlpProblem} />}
    </div>
  );
  return (
    <Empty icon={Brain} title="The agent has not told of its reasoning" action={action}>
      {otlpUrl
        ? 'If it has OpenTelemetry, start it with this. Its model and tool calls then appear here.'
        : 'An agent on a tap can send its model and tool calls by OpenTelemetry, or a note.'}
    </Empty>
  );
}
