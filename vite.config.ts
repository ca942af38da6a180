import { readdirSync, readFileSync } from 'node:fs';
import react from '@vitejs/plugin-react';
import { defineConfig, type EnvironmentOptions, type Plugin } from 'vite';
import { precompile } from './app/precompile.ts';

const fromRoot = (path: string) => `${import.meta.dirname}/${path}`;
const outDir = fromRoot('dist');

/** The notices of the libraries and fonts that a bundle holds. */
const license = { fileName: 'LICENSES.md' };

/** zstd's loader looks for its WebAssembly beside itself. Only in a browser would it `require` that. */
const zstdWasm: Plugin = {
  name: 'zstd-wasm',
  transform: {
    filter: { id: /wasm-zstd\.js$/ },
    handler(code, id) {
      const source = readFileSync(id.replace(/js$/, 'wasm'));
      this.emitFile({ type: 'asset', fileName: 'wasm-zstd.wasm', source });
      return code
        .replaceAll('__dirname', 'import.meta.dirname')
        .replace('require("./wasm-zstd.wasm")', 'input');
    },
  },
};

const HTTP_SHIM = '\0http.cjs';

/** An ES import of `node:http` calls all of its getters, and in Electron one of them loads undici: 25 ms in each thread. */
const requiredHttp: Plugin = {
  name: 'required-http',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^node:http$/ },
    handler: (_, __, { kind }) => (kind === 'import-statement' ? HTTP_SHIM : null),
  },
  load: { filter: { id: new RegExp(HTTP_SHIM) }, handler: () => "module.exports = require('node:http');" },
};

/** The API's types hold no code and import no library, so they are their own declarations. */
const declarations: Plugin = {
  name: 'declarations',
  applyToEnvironment: ({ name }) => name === 'node',
  generateBundle() {
    for (const name of readdirSync(fromRoot('main/api/types'))) {
      const source = readFileSync(fromRoot(`main/api/types/${name}`), 'utf8').replaceAll(".ts';", ".js';");
      this.emitFile({ type: 'asset', fileName: `types/${name.replace(/ts$/, 'd.ts')}`, source });
    }
  },
};

/** Node takes longer over dozens of tiny chunks than over one. What imports ajv or three is left out, since few need it. */
const COMMON_CHUNK = {
  name: 'common',
  test: /shared[\\/](base|awp|data|tables)[\\/](?!validation|precompiled|protocol-ajv|manifest-check|salvage|schema-cost|linear-pattern|json-equal|transform-matrix)/,
};

/** Node then starts a tenth sooner. Functions keep their names, for the stacks in the log. */
const MINIFY = {
  compress: true,
  mangle: { keepNames: true },
  codegen: { removeWhitespace: true, asciiOnly: true },
};

/** As globals these are getters, which V8 calls at each use: a tenth of the cost of a small frame. */
const IMPORTED_GLOBALS: Record<string, [string, string]> = {
  Buffer: ['node:buffer', 'Buffer'],
  performance: ['node:perf_hooks', 'performance'],
};

/** Dependencies are bundled, so that `dist` runs by itself and starts without walking node_modules. */
function nodeBundle(folder: string, entries: string[], format: 'es' | 'cjs'): EnvironmentOptions {
  return {
    consumer: 'server',
    resolve: { noExternal: true, external: ['electron', 'bufferutil', 'utf-8-validate'] },
    build: {
      outDir: `${outDir}/${folder}`,
      emptyOutDir: true,
      target: 'node20',
      emitAssets: true,
      license: folder === 'node' && license,
      rolldownOptions: {
        input: Object.fromEntries(entries.map((name) => [name, fromRoot(`app/${name}.ts`)])),
        ...(folder === 'node' && { transform: { inject: IMPORTED_GLOBALS } }),
        output: {
          format,
          minify: MINIFY,
          entryFileNames: format === 'es' ? '[name].js' : '[name].cjs',
          chunkFileNames: '[name]-[hash].js',
          ...(format === 'es' && { codeSplitting: { groups: [COMMON_CHUNK] } }),
        },
      },
    },
  };
}

export default defineConfig({
  root: fromRoot('renderer'),
  base: './',
  plugins: [react(), precompile, zstdWasm, requiredHttp, declarations],
  // Only app/dev.js gives it a value.
  define: { DEV_SERVER: 'undefined' },
  logLevel: 'warn',
  worker: { format: 'es' },
  builder: {},
  environments: {
    client: {
      // The page is read from disk or loopback, and its CSP allows no `data:` fonts.
      build: {
        outDir: `${outDir}/renderer`,
        emptyOutDir: true,
        chunkSizeWarningLimit: 2000,
        assetsInlineLimit: 0,
        license,
      },
    },
    node: nodeBundle(
      'node',
      [
        'cli',
        'desktop',
        'engine',
        'data-worker',
        'log-worker',
        'demo-world',
        'index',
        'api-worker',
        'gym-worker',
        'otlp-worker',
      ],
      'es',
    ),
    // A sandboxed preload script must be one CommonJS file.
    preload: nodeBundle('preload', ['preload'], 'cjs'),
  },
});
