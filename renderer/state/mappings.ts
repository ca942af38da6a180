import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Mapping } from '#shared/teleop/mapping.ts';
import { proposeMappings } from '#shared/teleop/proposal.ts';
import { heldBy } from '#shared/teleop/route.ts';
import { engine } from './engine.ts';
import { worldKey } from './preferences.ts';
import { useManifest, useSession, useSource, useSourceInfo } from './source.ts';
import { attempt } from './studio.ts';

/** By world: the kept mappings with the edits made since, the one last touched first. */
const useOwnMappings = create<Record<string, Mapping[] | undefined>>(() => ({}));

export const isSameDrive = (a: Mapping, b: Mapping) => a.embodiment === b.embodiment && a.type === b.type;

/** Makes it the mapping in use. It is kept on disk only when it is confirmed. */
export function chooseMapping(manifest: WorldManifest, mapping: Mapping): void {
  const key = worldKey(manifest);
  useOwnMappings.setState((all) => ({
    [key]: [mapping, ...(all[key] ?? []).filter((other) => !isSameDrive(other, mapping))],
  }));
}

function load(key: string): void {
  if (useOwnMappings.getState()[key]) return;
  useOwnMappings.setState({ [key]: [] });
  attempt(engine.mappings(key).then((kept) => useOwnMappings.setState({ [key]: kept })));
}

/** The ways to drive what the session holds, or else anything in the world. The first is in use. */
export function useMappings(): { mappings: Mapping[]; proposals: Mapping[] } {
  const manifest = useManifest();
  const session = useSession();
  const held = heldBy(useSourceInfo());
  const taken = useSource(({ takenEmbodiment }) => takenEmbodiment);
  const key = manifest && worldKey(manifest);
  const own = useOwnMappings((all) => all[key ?? '']);
  useEffect(() => {
    if (key !== undefined) load(key);
  }, [key]);

  const preferred = JSON.stringify(
    [held, session?.embodiments ?? [], taken ? [taken] : []].find((ids) => ids.length > 0) ?? [],
  );
  const isLockstep = session?.mode === 'lockstep';
  return useMemo(() => {
    const ids = JSON.parse(preferred) as string[];
    const proposals = (manifest?.embodiments ?? [])
      .filter(({ id }) => ids.length === 0 || ids.includes(id))
      .flatMap(({ id }) => (manifest ? proposeMappings(manifest, id, isLockstep) : []));
    const fitting = (own ?? []).filter((mapping) => proposals.some((each) => isSameDrive(each, mapping)));
    const untouched = proposals.filter((each) => !fitting.some((mapping) => isSameDrive(each, mapping)));
    return { mappings: [...fitting, ...untouched], proposals };
  }, [manifest, own, preferred, isLockstep]);
}
