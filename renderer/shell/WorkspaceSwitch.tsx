import type { SourceInfo } from '#shared/api/engine.ts';
import { useSources, workspaceOf } from '../sdk/source.ts';
import { useStudio } from '../sdk/studio.ts';
import { Segmented } from '../ui/inputs.tsx';
import { hasWorkspace, showWorkspace, WORKSPACE_CHOICES } from './dock/workspaces.ts';

/** Some are over all worlds, and so are offered with no source too. */
export function WorkspaceSwitch({ source }: { source: SourceInfo | undefined }) {
  const overview = useStudio((studio) => studio.overview);
  const isAtStart = useStudio((studio) => studio.activeId === undefined);
  const own = useSources((sources) => source && workspaceOf(source, sources[source.id]));
  const options = source
    ? WORKSPACE_CHOICES.filter(({ value }) => hasWorkspace(source, value))
    : [
        { value: 'inspect' as const, label: isAtStart ? 'Start' : 'Inspect' },
        ...WORKSPACE_CHOICES.filter(({ value }) => hasWorkspace(undefined, value)),
      ];
  return (
    <Segmented
      label="Workspace"
      options={options}
      value={overview ?? own ?? 'inspect'}
      onChange={(next) => showWorkspace(source?.id, next)}
    />
  );
}
