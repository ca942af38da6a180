import { useState } from 'react';
import { Button } from '../../ui/Button.tsx';
import { Labelled, TextInput } from '../../ui/inputs.tsx';
import { desktop } from '../carrier.ts';
import { attempt } from '../studio.ts';

/** The field that says where an export goes, and the user's consent to replace what is there. */
export function useDestination(kind: 'File' | 'Folder', path: string, setPath: (path: string) => void) {
  // Agreeing to replace one thing says nothing of another.
  const [agreed, setAgreed] = useState<{ kind: string; path: string }>();
  const browse = async () => {
    const [chosen] =
      (await desktop?.choosePaths(kind === 'File' ? 'export-file' : 'export-folder', path)) ?? [];
    if (chosen === undefined) return;
    setPath(chosen);
    // The system's dialog asks before it names a file that exists.
    setAgreed(kind === 'File' ? { kind, path: chosen } : undefined);
  };
  return {
    mayReplace: agreed?.kind === kind && agreed.path === path,
    setMayReplace: (may: boolean) => setAgreed(may ? { kind, path } : undefined),
    pathField: (
      <Labelled label={desktop ? kind : `${kind}, on the machine that serves this page`}>
        <span className="row">
          <TextInput className="grow" value={path} onChange={setPath} />
          {desktop && <Button onClick={() => attempt(browse())}>Browse…</Button>}
        </span>
      </Labelled>
    ),
  };
}
