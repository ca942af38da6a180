import type { DockviewApi } from 'dockview-react';
import type { SourceId } from '#shared/api/engine.ts';
import { savePreferences } from '../../sdk/preferences.ts';
import { infoOf, patchSource, sourceState, useSources, type WorkspaceName } from '../../sdk/source.ts';
import { reportProblem } from '../../sdk/studio.ts';
import { createDock } from './create-dock.ts';
import { defaultLayout } from './default-layout.ts';
import { currentLayout } from './dockview-layout.ts';
import { summaryOf } from './empty-panels.ts';
import { EmptyTabs } from './empty-tabs.ts';
import { readLayout, toLayoutFile, type Layout, type PanelSpec } from './layout.ts';
import { Sidebars } from './sidebars.ts';
import { planFor } from './workspaces.ts';

const SAVE_DELAY_MS = 400;

const withoutShares = (layout: string) => layout.replaceAll(/"share":\d+/g, '');

/** Lays a source's panels out and keeps the user's changes. Returns the function that stops it. */
export function runWorkspace(
  id: SourceId,
  name: WorkspaceName,
  api: DockviewApi,
  frame: HTMLElement,
): () => void {
  const { savedAs, beginsAs = savedAs, plan } = planFor(name, infoOf(id));
  const sidebars = new Sidebars(api);
  const savedLayout = (as = savedAs) => sourceState(id).preferences?.layouts?.[as];
  /** The saved layout that the panels last came from, or went to. */
  let lastSynced = JSON.stringify(savedLayout());
  const store = (layout: Record<string, unknown> | undefined) => {
    lastSynced = JSON.stringify(layout);
    savePreferences(id, { layouts: { [savedAs]: layout ?? null } });
  };
  const keepMixed = (layout: Layout | undefined) =>
    patchSource(id, { mixedLayouts: { ...sourceState(id).mixedLayouts, [savedAs]: layout } });
  const emptyTabs = new EmptyTabs(id, api, () => {
    const maximized = api.hasMaximizedGroup() ? api.activePanel : undefined;
    layOutDefault({ keepsPanels: true });
    acceptPresent();
    maximized?.api.maximize();
  });
  const present = () => currentLayout(api, emptyTabs.waiting());
  const layOutDefault = (options?: { keepsPanels: boolean }) => {
    sidebars.restore(defaultLayout(plan, summaryOf(id).channels, emptyTabs.isEmpty), options);
    emptyTabs.note();
  };

  // A saved layout that cannot be read may be a newer studio's, so it is left alone until the user resets it.
  let maySave = true;
  const layOut = () => {
    emptyTabs.forget();
    try {
      const saved = savedLayout() ?? savedLayout(beginsAs);
      const own = saved && readLayout(saved);
      const layout = (sourceState(id).mixedLayouts?.[savedAs] as Layout | undefined) ?? own;
      if (layout) sidebars.restore(layout);
      else layOutDefault();
    } catch (error) {
      maySave = false;
      reportProblem(error);
      layOutDefault();
    }
  };
  layOut();

  // An untouched default is not saved, so that it goes on following the manifest.
  let known = JSON.stringify(present());
  const acceptPresent = () => void (known = JSON.stringify(present()));
  let knownPanels = '';
  let wasMaximized = false;
  let pending: { timer: number; save: () => void } | undefined;
  const changes = api.onDidLayoutChange(() => {
    const isMaximizing = wasMaximized || api.hasMaximizedGroup();
    wasMaximized = api.hasMaximizedGroup();
    // Reading a maximized layout is itself announced as a change, so then it is read only if a panel has changed.
    const panels = JSON.stringify(api.panels.map(({ params, api: { isVisible } }) => [params, isVisible]));
    if (!maySave || (wasMaximized && panels === knownPanels)) return;
    knownPanels = panels;
    const layout = { root: present(), widthPx: api.width };
    const before = known;
    known = JSON.stringify(layout.root);
    // Maximizing and restoring move the edges by a pixel.
    if (isMaximizing ? withoutShares(known) === withoutShares(before) : known === before) return;
    emptyTabs.forget();
    const isMixed = api.panels.some(({ params }) => (params as PanelSpec).source);
    keepMixed(isMixed ? layout : undefined);
    // The room that another source's panels take would be missing from the saved layout.
    if (isMixed) return;
    clearTimeout(pending?.timer);
    const save = () => {
      pending = undefined;
      store(toLayoutFile(layout));
    };
    pending = { timer: setTimeout(save, SAVE_DELAY_MS), save };
  });
  const resizes = new ResizeObserver(() => {
    const { clientWidth: width, clientHeight: height } = frame;
    if (width === 0 || (width === api.width && height === api.height)) return;
    sidebars.resize(width, height);
    // That is no change of the user's.
    acceptPresent();
  });
  resizes.observe(frame);
  const stopFollowing = sidebars.followPanels();
  // Another window's change is taken up, or this one's next click would undo it.
  const stopWatching = useSources.subscribe((now, before) => {
    if (now[id]?.preferences === before[id]?.preferences || !now[id]?.preferences) return;
    if (pending || lastSynced === JSON.stringify(savedLayout())) return;
    lastSynced = JSON.stringify(savedLayout());
    layOut();
    acceptPresent();
  });
  const stopFilling = emptyTabs.follow();
  const saveNow = () => {
    clearTimeout(pending?.timer);
    pending?.save();
  };
  window.addEventListener('pagehide', saveNow);

  const reset = () => {
    clearTimeout(pending?.timer);
    pending = undefined;
    keepMixed(undefined);
    emptyTabs.forget();
    layOutDefault();
    acceptPresent();
    maySave = true;
    store(undefined);
  };

  patchSource(id, { dock: createDock(api, sidebars, { reset, acceptPresent }) });
  return () => {
    changes.dispose();
    resizes.disconnect();
    stopFollowing();
    stopWatching();
    stopFilling();
    window.removeEventListener('pagehide', saveNow);
    saveNow();
    patchSource(id, { dock: undefined, posePick: undefined });
  };
}
