// What `input_chunk` played, as a channel of numbers with a sample for each slot.
import { hasEnded } from '#shared/awp/action-reducer.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { numberAt, valueAt } from '#shared/base/json.ts';
import { chunkLimits } from '#shared/control/teleop/mixing.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import type { SessionFold } from '#shared/model/session-fold.ts';
import { playedSlots } from '../analysis/exports/dataset-steps.ts';
import type { FileRun } from '../analysis/runs/file-runs.ts';

const NEVER = { timeNs: Infinity, plotNs: Infinity };

/** Where no chunk plays, everything is released (AWP-GAM-004), so there is never a hole. A key is 1 while it is down. */
export function inputSlots(
  run: FileRun,
  session: SessionFold,
  manifest: WorldManifest,
  chunks: ActionView[],
) {
  const { keys, sticks, triggers, mouse } = chunkLimits(manifest);
  const groups = Object.entries({ keys: keys.map(String), sticks, triggers, mouse }).filter(
    ([, names]) => names.length > 0,
  );
  function valueOf(slot: unknown, group: string, name: string): number {
    if (group !== 'keys') return numberAt(group === 'mouse' ? slot : valueAt(slot, [group]), name) ?? 0;
    const held = valueAt(slot, ['keys']);
    return Number(Array.isArray(held) && held.includes(name));
  }
  const played = new Map<number, unknown>([[0, {}]]);
  for (const chunk of chunks) {
    for (const { timeNs, slot } of playedSlots(run.source, session, chunk)) played.set(timeNs, slot);
    if (hasEnded(chunk.latest) && chunk.latest.state !== 'preempted') played.set(chunk.latest.timeNs, {});
  }
  const samples = [...played].map(([timeNs, slot]) => {
    const plotNs = session.clock.startPlotNs(Math.max(timeNs, run.episode.fromNs));
    const values = groups.map(([group, names]) => [group, names.map((name) => valueOf(slot, group, name))]);
    return { timeNs, plotNs, clockNs: plotNs, json: Object.fromEntries(values) as unknown, end: NEVER };
  });
  return {
    samples,
    schema: { properties: Object.fromEntries(groups.map(([group, names]) => [group, { names }])) },
  };
}
