const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('everything-resolves', {}, { couldNotResolve: true }),
    forbid('shared-imports-nothing-of-ours', { path: '^shared' }, { path: '^(app|main|renderer|test)' }),
    forbid('main-imports-only-shared', { path: '^main' }, { path: '^(app|renderer|test)' }),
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
    {
      ...forbid('no-loops-between-window-folders', { path: '^renderer/' }, { circular: true }),
      scope: 'folder',
    },
    forbid(
      'demo-has-no-private-door',
      { path: '^main/(demo|awp/host)/' },
      { path: '^main/(studio|recording|desktop|web)/' },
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
