import { useCallback } from 'react';
import { Matrix4, Vector3 } from 'three';
import { roundStep } from '../../../ui/camera/framing.ts';
import { guide } from '../stage/layer-kind.ts';
import { BACKGROUND_TOKEN, themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';
import { useStage } from '../stage/use-stage.ts';

const MOST_CELLS = 19;

/** The plane z = 0 under everything that has been seen. Returns the size of a cell. */
function paintGrid(sketch: Sketch): number {
  const extent = sketch.read('extent');
  const size = extent.getSize(new Vector3());
  const step = roundStep(Math.max(size.x, size.y, size.z) / MOST_CELLS);
  const least = extent.min.clone().divideScalar(step).addScalar(0.25).floor();
  const most = extent.max.clone().divideScalar(step).subScalar(0.25).ceil().max(least.clone().addScalar(1));
  const at = (x: number, y: number) => new Vector3(x * step, y * step, 0);

  const isDark = sketch.read('scheme') === 'dark';
  const floor = themeColor(BACKGROUND_TOKEN).lerp(themeColor('line'), isDark ? 0.4 : 0.3);
  const lineColor = (index: number) => floor.clone().lerp(themeColor('line-strong'), index === 0 ? 1 : 0.42);
  const cells = most.clone().sub(least);
  const middle = at((least.x + most.x) / 2, (least.y + most.y) / 2);
  sketch.solid(
    'floor',
    new Matrix4().makeScale(cells.x * step, cells.y * step, 1).setPosition(middle),
    floor,
  );
  for (let x = least.x; x <= most.x; x++) sketch.line('ground', at(x, least.y), at(x, most.y), lineColor(x));
  for (let y = least.y; y <= most.y; y++) sketch.line('ground', at(least.x, y), at(most.x, y), lineColor(y));
  return step;
}

function GridLayer() {
  const stage = useStage();
  const painter = useCallback((sketch: Sketch) => stage.report({ gridStepM: paintGrid(sketch) }), [stage]);
  return <Sketched name="Grid" painter={painter} />;
}

export const grid = guide('grid', 'Grid', <GridLayer />);
