const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

/**
 * From the top down. A folder imports only from the lines below its own, types included. Each subfolder is listed
 * by itself, and one that is not listed may neither import nor be imported.
 */
const LAYERS = [
  'app',
  'app/commands',
  'main/desktop main/web main/api',
  'main/api/types',
  'main/studio',
  'main/studio/features',
  'main/studio/core',
  'main/studio/data',
  'main/bridges/mcp/server main/bridges/a2g main/bridges/gym main/bridges/awcp main/bridges/shadow main/demo main/demo/launcher',
  'main/bridges/mcp/tools main/demo/actions main/demo/agent main/demo/sensors',
  'main/bridges/mcp/reader main/demo/camera',
  'main/bridges/mcp main/demo/sim',
  'main/control',
  'main/control/approvals main/control/script main/control/teleop',
  'main/datasets main/library main/robots',
  'main/analysis/runs',
  'main/analysis',
  'main/analysis/exports',
  'main/analysis/queries',
  'main/sources/file main/sources/tap',
  'main/sources/foreign main/sources/log main/sources/otlp',
  'main/sources',
  'main/awp/host main/awp/link',
  'main/awp',
  'main/recording',
  'main/recording/remote',
  'main/system',
  'shared/api',
  'shared/control/approvals shared/control/script shared/control/teleop shared/episodes shared/runs',
  'shared/expressions shared/forms shared/robots shared/rules',
  'shared/screen',
  'shared/model',
  'shared/codecs shared/reasoning shared/tables',
  'shared/codecs/video',
  'shared/codecs/messages',
  'shared/codecs/kinds',
  'shared/data',
  'shared/awp',
  'shared/awp/schemas',
  'shared/awp/tables',
  'shared/base',
].map((line) => line.split(' '));

const OURS = '^(app|main|renderer|shared|test)/';
const filesIn = (folders) => `^(${folders.join('|')})/[^/]+$`;

const layerRules = LAYERS.flatMap((line, at) =>
  line.map((folder) =>
    forbid(
      'imports-go-downward',
      { path: filesIn([folder]) },
      { path: OURS, pathNot: filesIn([folder, ...LAYERS.slice(at + 1).flat()]) },
    ),
  ),
);

export default {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('everything-resolves', {}, { couldNotResolve: true }),
    ...layerRules,
    forbid('every-folder-has-a-layer', { path: '^(app|main|shared)/', pathNot: filesIn(LAYERS.flat()) }, {}),
    // A user of the package has none of our other files or libraries.
    forbid('public-types-stand-alone', { path: '^main/api/types/' }, { pathNot: '^main/api/types/' }),
    forbid('renderer-imports-only-shared', { path: '^renderer' }, { path: '^(app|main|test)' }),
    forbid('node-stays-in-main', { path: '^(shared|renderer)' }, { dependencyTypes: ['core'] }),
    forbid('sockets-stay-in-main', { path: '^(shared|renderer)' }, { path: 'node_modules/ws/' }),
    forbid(
      'electron-stays-in-the-desktop',
      { pathNot: '^(main/desktop/|app/(desktop|preload|engine)\\.ts)' },
      { path: 'node_modules/electron/' },
    ),
    // ajv compiles with `eval`, which the window's CSP forbids.
    forbid(
      'no-ajv-in-the-window',
      { path: '^renderer/main' },
      { path: 'node_modules/ajv/', reachable: true },
    ),
    forbid('ui-is-the-bottom-of-the-window', { path: '^renderer/ui/' }, { path: '^renderer/(?!ui/)' }),
    forbid('sdk-imports-only-ui', { path: '^renderer/sdk/' }, { path: '^renderer/(?!sdk/|ui/)' }),
    forbid(
      'shell-imports-no-feature',
      { path: '^renderer/shell/' },
      { path: '^renderer/(?!shell/|sdk/|ui/)' },
    ),
    forbid(
      'a-feature-imports-only-sdk-and-ui',
      { path: '^renderer/features/([^/]+)/' },
      { path: '^renderer/(?!features/$1/|sdk/|ui/)' },
    ),
    forbid(
      'a-feature-is-known-by-its-registration',
      { path: '^renderer/(main|features/registry)\\.' },
      { path: '^renderer/features/[^/]+/(?!feature\\.tsx?$)' },
    ),
    // The rule for loops, below, counts a subfolder as part of its parent.
    forbid(
      'no-import-from-a-parent-folder',
      { path: '^(renderer/(?:features/[^/]+|shell))/[^/]+/' },
      { path: '^$1/[^/]+$' },
    ),
    forbid(
      'sdk-views-are-above-its-state',
      { path: '^renderer/sdk/[^/]+$' },
      { path: '^renderer/sdk/views/' },
    ),
    forbid('no-cycles-of-types-in-the-window', { path: '^renderer/' }, { circular: true }),
    {
      ...forbid('no-loops-between-window-folders', { path: '^renderer/' }, { circular: true }),
      scope: 'folder',
    },
    forbid(
      'a-bridge-imports-no-other',
      { path: '^main/(bridges/[^/]+|demo)/' },
      { path: '^main/(bridges|demo)/', pathNot: '^main/$1/' },
    ),
    // Depot is a world like any other, and is reached only over AWP.
    forbid(
      'a-world-knows-no-studio',
      { path: '^main/(demo/(?!launcher/)|awp/host/)' },
      { path: '^main/(?!demo/|awp/|system/)' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.ts$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
