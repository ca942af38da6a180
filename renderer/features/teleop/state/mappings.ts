import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { confirmationAddress } from '#shared/api/confirmation-address.ts';
import { isSameDrive, offeredAt, type Mapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { worldKey } from '#shared/api/preferences.ts';
import { worldUrlOf } from '../../../sdk/control.ts';
import { engine } from '../../../sdk/engine.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../../sdk/source.ts';
import { attempt, useStudio } from '../../../sdk/studio.ts';
import { stopListening } from './teleop.ts';

/** By world and address: the kept mappings with the edits made since, the one last touched first. */
const useOwnMappings = create<Record<string, Mapping[] | undefined>>(() => ({}));

const keyOf = (manifest: WorldManifest, address: string) => JSON.stringify([worldKey(manifest), address]);

/** Makes it the mapping in use. It is kept on disk only when it is confirmed. */
export function chooseMapping(manifest: WorldManifest, address: string, mapping: Mapping): void {
  stopListening();
  const key = keyOf(manifest, address);
  useOwnMappings.setState((all) => ({
    [key]: [mapping, ...(all[key] ?? []).filter((other) => !isSameDrive(other, mapping))],
  }));
}

function load(manifest: WorldManifest, address: string): void {
  const key = keyOf(manifest, address);
  if (useOwnMappings.getState()[key]) return;
  useOwnMappings.setState({ [key]: [] });
  attempt(
    engine
      .mappings(worldKey(manifest))
      .then((kept) => useOwnMappings.setState({ [key]: offeredAt(kept, address) })),
  );
}

function useConfirmationAddress(): string {
  const source = useSourceInfo();
  return useStudio(({ engine: studio }) =>
    confirmationAddress(worldUrlOf(source, studio), studio?.sources ?? []),
  );
}

/** The ways to drive what the session holds, or else anything in the world. The first is in use. */
export function useMappings(): { mappings: Mapping[]; proposals: Mapping[]; address: string } {
  const manifest = useManifest();
  const session = useSession();
  const held = heldBy(useSourceInfo());
  const taken = useSource(({ takenEmbodiment }) => takenEmbodiment);
  const address = useConfirmationAddress();
  const own = useOwnMappings((all) => manifest && all[keyOf(manifest, address)]);
  useEffect(() => {
    if (manifest) load(manifest, address);
  }, [manifest, address]);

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
    return { mappings: [...fitting, ...untouched], proposals, address };
  }, [address, manifest, own, preferred, isLockstep]);
}
