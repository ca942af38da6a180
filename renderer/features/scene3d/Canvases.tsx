// The two ways in which the layers reach the screen.
import { Canvas } from '@react-three/fiber';
import type { ReactNode } from 'react';
import { noteRenderer, useSoftwareDrawing } from './software-drawing.ts';
import { FlatRenderer, LIGHT } from './stage/flat-renderer.ts';
import { PacedFlatRenderer, PacedRenderer } from './stage/PacedRenderer.tsx';
import { Sketch } from './stage/sketch.ts';
import { useStage, useStageFact } from './stage/use-stage.ts';

/** Without colour management, a theme token is the same colour here as on the page. */
const COMMON = { frameloop: 'demand', flat: true, linear: true, legacy: true } as const;

export function WebGlCanvas({ children }: { children: ReactNode }) {
  const { rig } = useStage();
  // In software, multisampling doubles the cost of each point. It is fixed for the life of a canvas.
  const isSoftware = useSoftwareDrawing((drawing) => drawing.isSoftware);
  const antialias = !(useStageFact((facts) => facts.isCrowded) && isSoftware);
  return (
    <Canvas
      {...COMMON}
      key={String(antialias)}
      camera={rig.camera}
      gl={{ antialias, alpha: true, stencil: false }}
      dpr={[1, 2]}
      onCreated={({ gl }) => noteRenderer(gl)}
    >
      <ambientLight intensity={LIGHT.ambient * Math.PI} />
      <directionalLight intensity={LIGHT.direct * Math.PI} position={LIGHT.from} />
      <PacedRenderer />
      {children}
    </Canvas>
  );
}

export function FlatCanvas({ children }: { children: ReactNode }) {
  const { rig, layers } = useStage();
  const sketches = () => [...layers].filter((layer) => layer instanceof Sketch);
  return (
    <Canvas
      {...COMMON}
      camera={rig.camera}
      gl={({ canvas }) => new FlatRenderer(canvas as HTMLCanvasElement, rig.camera, sketches)}
      dpr={[1, 2]}
    >
      <PacedFlatRenderer />
      {children}
    </Canvas>
  );
}
