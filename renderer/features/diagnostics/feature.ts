import type { EngineState, SourceInfo } from '#shared/api/engine.ts';
import { PRODUCT, PRODUCT_TITLE } from '#shared/base/product.ts';
import { desktop } from '../../sdk/carrier.ts';
import { announce } from '../../sdk/studio.ts';
import type { Feature } from '../../sdk/feature.ts';

function describeWebGl(): string {
  const gl = document.createElement('canvas').getContext('webgl2');
  if (!gl) return 'not available';
  const name = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  const renderer = String(gl.getParameter(name));
  gl.getExtension('WEBGL_lose_context')?.loseContext();
  return renderer;
}

/** Only the studio's own words: a name, an address or a world's error could hold a credential. */
function describeSource({ file, tap, control }: SourceInfo): string {
  if (file) return `file (${file.phase})`;
  if (tap) {
    const { isConnected, session } = tap.agent;
    return `tapped agent (${isConnected ? 'connected' : 'disconnected'}, session ${session?.state ?? 'not opened'})`;
  }
  if (!control) return 'view';
  const { demo, status, choices } = control;
  const kind = demo ? 'demo' : 'world';
  const role = choices && (choices.embodiments.length > 0 ? 'agent' : 'observer');
  return `${kind} (${[status.phase, status.problem?.kind, role, choices?.mode].filter(Boolean).join(', ')})`;
}

async function copyDiagnostics({ sources, taps, approvals }: EngineState): Promise<void> {
  const report = [
    `${PRODUCT_TITLE} ${PRODUCT.version}, ${desktop ? 'desktop' : `browser mode in ${navigator.userAgent}`}`,
    `Sources: ${sources.map(describeSource).join('; ') || 'none'}`,
    `Taps: ${taps.length}; worlds on approval duty: ${approvals.worlds.length}`,
    `Window: ${innerWidth}×${innerHeight} at ${devicePixelRatio}×`,
    `WebGL 2: ${describeWebGl()}`,
  ].join('\n');
  await (desktop ? desktop.copyDiagnostics(report) : navigator.clipboard.writeText(report));
  announce('Diagnostics copied, without credentials.');
}

export const diagnostics: Feature = {
  commands: {
    Help: ({ studio }) => [
      {
        id: 'copy-diagnostics',
        title: 'Copy diagnostics',
        keywords: 'bug report version gpu',
        run: studio && (() => copyDiagnostics(studio)),
      },
    ],
  },
};
