import { useEffect } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { Painter } from './sketch.ts';
import { useSketch } from './use-stage.ts';

/** A layer that needs no frames of its own. It is drawn again when `painter` is another function. */
export function Sketched({ name, channel, painter }: { name: string; channel?: Channel; painter: Painter }) {
  const { object, paint } = useSketch(name, channel);
  useEffect(() => paint(painter), [paint, painter]);
  return <primitive object={object} />;
}
