// What the views of a screen world share: its tree, and the way from a picture to whoever has armed it.
import { createContext, useMemo, useState } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import type { ScreenInput } from '#shared/screen/input.ts';
import { isScreenWorld, treeChannelOf } from '#shared/screen/profile.ts';
import { readScreenTree, type ScreenTree } from '#shared/screen/tree.ts';
import { useFrameWatch } from './frames.ts';
import { useManifest, useSession } from './source.ts';

const TREE_INTERVAL_MS = 200;

/** Set around the one picture that takes input. */
export const ScreenInputContext = createContext<
  | {
      isArmed: boolean;
      /** Whether resting the pointer is an action too. */
      sendsMoves: boolean;
      send: (input: ScreenInput) => void;
      /** Told the stamp of each screenshot that is put on screen. */
      onShown: (shownNs: number) => void;
    }
  | undefined
>(undefined);

export const useIsScreenWorld = () => isScreenWorld(useManifest());

/** The tree at the cursor, while it `isWanted`. */
export function useScreenTree(isWanted: boolean): ScreenTree | undefined {
  const grants = useSession()?.channels;
  const found = treeChannelOf(useManifest(), (id) => grants?.some(({ channel }) => channel === id) ?? true);
  const channel = isWanted ? found : undefined;
  const [view, setView] = useState<FrameView>();
  useFrameWatch(channel?.id ?? '', TREE_INTERVAL_MS, setView);
  return useMemo(
    () => channel && view && readScreenTree(tryDecodeValues(channel, view.frame.payload)),
    [channel, view],
  );
}
