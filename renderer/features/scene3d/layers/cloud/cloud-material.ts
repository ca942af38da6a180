import { Box3, NoBlending, NormalBlending, ShaderMaterial, Vector2, Vector3 } from 'three';
import { colorTable } from '../../../../ui/color-maps.ts';
import { diagonalOf } from '../../../../ui/camera/framing.ts';
import type { SceneContext } from '../../stage/layer.ts';
import type { Range } from '../../stage/stage.ts';

const RAMP = colorTable('dusk');
/** The part of the ramp that stands out from each theme's background. */
const RAMP_SPAN = { dark: [0.3, 1], light: [0.22, 0.8] } as const;
const NOWHERE = new Box3(new Vector3(1, 1, 1), new Vector3());

export interface CloudLook {
  colorBy: 'height' | 'distance' | 'intensity' | 'color';
  range: Range;
  pointPx: number;
  opacity: number;
  scheme: 'dark' | 'light';
}

/** Five colours with straight blends between them cost less for each point than a look-up does. */
function rampStops(scheme: CloudLook['scheme']) {
  const [from, to] = RAMP_SPAN[scheme];
  return [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const at = 4 * Math.round(255 * (from + share * (to - from)));
    return RAMP.subarray(at, at + 3);
  });
}

/** The colours of the points, for a legend. */
export function rampGradient(scheme: CloudLook['scheme']): string {
  const stops = rampStops(scheme).map((colour) => `rgb(${colour.join(' ')})`);
  return `linear-gradient(to right, ${stops.join(', ')})`;
}

const stopVectors = (scheme: CloudLook['scheme']) =>
  rampStops(scheme).map((colour) => new Vector3().fromArray(colour).divideScalar(255));

const vertexShader = /* glsl */ `
  uniform vec2 range;
  uniform vec3 stops[5], outer[2], inner[2];
  uniform float pointPx, byDistance, opacity, liftM;
  varying vec4 tint;
  #ifdef BY_COLOR
    attribute vec3 shade;
  #elif defined(BY_INTENSITY)
    attribute float intensity;
  #endif

  bool isWithin(vec3 point, vec3 least, vec3 most) {
    return all(greaterThan(point, least)) && all(lessThan(point, most));
  }

  void main() {
    vec3 placed = (modelMatrix * vec4(position, 1.0)).xyz;
    float value = mix(placed.z, length(position), byDistance);
    #ifdef BY_INTENSITY
      value = intensity;
    #endif
    vec4 passed = clamp(4.0 * (value - range.x) / (range.y - range.x) - vec4(0.0, 1.0, 2.0, 3.0), 0.0, 1.0);
    vec3 lower = mix(mix(stops[0], stops[1], passed.x), stops[2], passed.y);
    tint = vec4(mix(mix(lower, stops[3], passed.z), stops[4], passed.w), opacity);
    #ifdef BY_COLOR
      tint.rgb = shade;
    #endif
    // Points on the walls and the ceiling of a room would hide its inside.
    if (isWithin(placed, outer[0], outer[1]) && !isWithin(placed, inner[0], inner[1])) tint.a *= 0.3;

    vec3 seen = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(seen - liftM * normalize(seen), 1.0);
    gl_PointSize = pointPx;
  }`;

const fragmentShader = /* glsl */ `
  varying vec4 tint;

  void main() {
    gl_FragColor = tint;
  }`;

/** Colours points on the GPU, so that a change of range or theme uploads nothing. */
export class CloudMaterial extends ShaderMaterial {
  override uniforms = {
    stops: { value: stopVectors('dark') },
    range: { value: new Vector2(0, 1) },
    outer: { value: [NOWHERE.min, NOWHERE.max] },
    inner: { value: [NOWHERE.min, NOWHERE.max] },
    pointPx: { value: 2 },
    byDistance: { value: 0 },
    opacity: { value: 1 },
    /** Points are drawn this much nearer the eye, or the box of the entity that they lie on would swallow them. */
    liftM: { value: 0 },
  };

  constructor() {
    super({ vertexShader, fragmentShader, transparent: true });
  }

  setLook({ colorBy, range, pointPx, opacity, scheme }: CloudLook): void {
    const { uniforms } = this;
    uniforms.range.value.fromArray(range);
    uniforms.stops.value = stopVectors(scheme);
    uniforms.pointPx.value = pointPx;
    uniforms.byDistance.value = Number(colorBy === 'distance');
    uniforms.opacity.value = opacity;
    const defines = { BY_COLOR: colorBy === 'color', BY_INTENSITY: colorBy === 'intensity' };
    this.needsUpdate = Object.entries(defines).some(([name, isOn]) => isOn !== (this.defines[name] ?? false));
    this.defines = defines;
  }

  setSurroundings({ extent, room }: SceneContext): void {
    const { outer = NOWHERE, inner = NOWHERE } = room ?? {};
    this.uniforms.outer.value = [outer.min, outer.max];
    this.uniforms.inner.value = [inner.min, inner.max];
    this.uniforms.liftM.value = diagonalOf(extent) / 300;
    this.blending = room || this.uniforms.opacity.value < 1 ? NormalBlending : NoBlending;
  }
}
