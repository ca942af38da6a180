import { Color, DataTexture, LinearFilter, ShaderMaterial, Vector2 } from 'three';
import { colorTable } from '#shared/payloads/color-maps.ts';
import type { Range } from '../stage/stage.ts';

const RAMP = colorTable('dusk');
/** The part of the ramp that stands out from each theme's background. */
const RAMP_SPAN = { dark: [0.27, 1], light: [0.12, 0.78] } as const;
const STALE_FADE = 0.65;

export interface CloudLook {
  colorBy: 'height' | 'distance';
  range: Range;
  pointPx: number;
  isStale: boolean;
  scheme: 'dark' | 'light';
  background: string;
}

/** The colours of the points, for a legend. */
export function rampGradient(scheme: CloudLook['scheme']): string {
  const [from, to] = RAMP_SPAN[scheme];
  const stops = [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const at = 4 * Math.round(255 * (from + share * (to - from)));
    return `rgb(${RAMP.subarray(at, at + 3).join(' ')})`;
  });
  return `linear-gradient(to right, ${stops.join(', ')})`;
}

const vertexShader = /* glsl */ `
  uniform sampler2D ramp;
  uniform vec2 range, rampSpan;
  uniform vec3 background;
  uniform float pointPx, byDistance, fade, liftM;
  varying vec3 tint;
  void main() {
    float value = mix((modelMatrix * vec4(position, 1.0)).z, length(position), byDistance);
    float share = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0);
    tint = mix(texture2D(ramp, vec2(mix(rampSpan.x, rampSpan.y, share), 0.5)).rgb, background, fade);
    vec3 seen = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(seen - liftM * normalize(seen), 1.0);
    gl_PointSize = pointPx;
  }`;

const fragmentShader = /* glsl */ `
  varying vec3 tint;
  void main() {
    gl_FragColor = vec4(tint, 1.0);
  }`;

/** Colours points on the GPU, so that a change of range or theme uploads nothing. */
export class CloudMaterial extends ShaderMaterial {
  override uniforms = {
    ramp: { value: new DataTexture(RAMP, RAMP.length / 4, 1) },
    range: { value: new Vector2(0, 1) },
    rampSpan: { value: new Vector2(0, 1) },
    background: { value: new Color() },
    pointPx: { value: 2 },
    byDistance: { value: 0 },
    fade: { value: 0 },
    /** Points are drawn this much nearer the eye, or the box of the entity that they lie on would swallow them. */
    liftM: { value: 0 },
  };

  constructor() {
    super({ vertexShader, fragmentShader });
    Object.assign(this.uniforms.ramp.value, { magFilter: LinearFilter, needsUpdate: true });
  }

  setLook({ colorBy, range, pointPx, isStale, scheme, background }: CloudLook): void {
    const { uniforms } = this;
    uniforms.range.value.fromArray(range);
    uniforms.rampSpan.value.fromArray(RAMP_SPAN[scheme]);
    uniforms.background.value.set(background);
    uniforms.pointPx.value = pointPx;
    uniforms.byDistance.value = Number(colorBy === 'distance');
    uniforms.fade.value = isStale ? STALE_FADE : 0;
  }

  override dispose(): void {
    this.uniforms.ramp.value.dispose();
    super.dispose();
  }
}
