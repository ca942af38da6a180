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
    forbid(
      'panels-do-not-import-panels',
      { path: '^renderer/features/([^/]+)/' },
      { path: '^renderer/features/', pathNot: '^renderer/features/$1/' },
    ),
    forbid('ui-knows-no-feature', { path: '^renderer/ui/' }, { path: '^renderer/(panels|shell)/' }),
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
