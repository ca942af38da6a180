import { createContext, use, useEffect, useMemo, useState } from 'react';
import { useStore } from 'zustand';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { useIsStale } from '../../../sdk/frames.ts';
import type { Layer } from './layer.ts';
import { Sketch, type Painter } from './sketch.ts';
import type { Stage, StageFacts } from './stage.ts';

export const StageContext = createContext<Stage | undefined>(undefined);

export function useStage(): Stage {
  const stage = use(StageContext);
  if (!stage) throw new Error('There is no 3D view here');
  return stage;
}

export const useStageFact = <Selected>(select: (facts: StageFacts) => Selected): Selected =>
  useStore(useStage().facts, select);

/** The age of a channel's newest frame, if that is too old to pass for current. */
export function useStaleAgeNs(channel: Channel | undefined): number | undefined {
  const ageNs = useStageFact(({ agesNs }) => agesNs[channel?.id ?? '']);
  return useIsStale(channel, ageNs) ? ageNs : undefined;
}

/** A layer that is on the stage for as long as the component lives. */
export function useLayer<Made extends Layer>(create: () => Made): Made {
  const stage = useStage();
  const [layer] = useState(create);
  useEffect(() => stage.add(layer), [stage, layer]);
  return layer;
}

/** A sketch that is dimmed while `channel` is stale. `paint` gives it a painter without a React render. */
export function useSketch(name: string, channel?: Channel, { isGhost = false } = {}) {
  const stage = useStage();
  const sketch = useLayer(() => new Sketch(name, stage.sceneContext, isGhost));
  const isStale = useStaleAgeNs(channel) !== undefined;
  useEffect(() => {
    sketch.setStale(isStale);
    stage.redraw();
  }, [stage, sketch, isStale]);
  return useMemo(
    () => ({
      object: sketch.object,
      paint: (painter: Painter | undefined) => {
        sketch.setPainter(painter);
        stage.redraw();
      },
    }),
    [stage, sketch],
  );
}
