import { useCallback } from 'react';
import { Box3, Matrix4, Vector3 } from 'three';
import type { Envelope } from '#shared/awp/schemas/manifest.ts';
import { useManifest, useSession } from '../../../sdk/source.ts';
import { UNIT_BOX } from '../../../ui/camera/framing.ts';
import { guide } from '../stage/layer-kind.ts';
import { boxEdges, dashed } from '../stage/shapes.ts';
import { themeColor, type Sketch } from '../stage/sketch.ts';
import { Sketched } from '../stage/Sketched.tsx';

function paintEnvelopes(sketch: Sketch, envelopes: Envelope[]): void {
  const drawn = new Set<string>();
  for (const { embodiment, spatial } of envelopes) {
    const key = JSON.stringify(spatial);
    const stageFromFrame = spatial && !drawn.has(key) && sketch.place(spatial.frame);
    if (!spatial || !stageFromFrame) continue;
    drawn.add(key);
    const box = new Box3().setFromPoints(spatial.aabb_m.map((corner) => new Vector3(...corner)));
    const stageFromUnit = stageFromFrame
      .multiply(new Matrix4().makeTranslation(box.getCenter(new Vector3())))
      .scale(box.getSize(new Vector3()));
    // Around a room it only retraces the walls.
    const color = themeColor('teal').lerp(themeColor('sunken'), sketch.read('room') ? 0.6 : 0.2);
    for (const [from, to] of boxEdges(stageFromUnit)) dashed(sketch, 'thin', from, to, color);
    sketch.bounds.union(UNIT_BOX.clone().applyMatrix4(stageFromUnit));

    const owners = envelopes.filter((other) => JSON.stringify(other.spatial) === key);
    sketch.label({
      id: `envelope/${key}`,
      text: owners.length > 1 ? 'shared envelope' : `${embodiment} envelope`,
      tone: 'teal',
      at: new Vector3(0.5, 0, 0.5).applyMatrix4(stageFromUnit),
      rank: 'optional',
    });
  }
}

function EnvelopesLayer() {
  const declared = useManifest()?.safety_policy.envelopes;
  const granted = useSession()?.envelopes;
  const painter = useCallback(
    (sketch: Sketch) => {
      // What was granted may be narrower than what was declared, and an observer is granted none.
      const others = declared?.filter(
        ({ embodiment }) => !granted?.some((own) => own.embodiment === embodiment),
      );
      paintEnvelopes(sketch, [...(granted ?? []), ...(others ?? [])]);
    },
    [declared, granted],
  );
  return <Sketched name="Envelopes" painter={painter} />;
}

export const envelopes = guide('envelopes', 'Envelopes', <EnvelopesLayer />, { needsAwp: true });
