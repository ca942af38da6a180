import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { DIST } from '../../support/environment.ts';

/** As the bundler writes them. A `require` after a backquote is text that ajv would generate. */
const IMPORT = /(?:^(?:import|export) (?:.+ from )?|(?<!`)\b(?:import|(?:__)?require)\()"([^"]+)"/gm;
/** Some name types by `import()`. */
const COMMENT_LINE = /^\s*(\/\/|\/?\*).*$/gm;
const withoutHash = (name) => name.replace(/-[\w-]{8}(?=\.\w+$)/, '');
const filesIn = (dist) =>
  ['node', 'preload', 'renderer'].flatMap((folder) =>
    readdirSync(join(dist, folder), { recursive: true }).map((name) => join(folder, name)),
  );

/** Each file that the tested build has and an installed `dist` lacks, and each import that would not be found there. */
export function bundleFaults(dist) {
  const files = filesIn(dist);
  const names = new Set(files.map(withoutHash));
  const missing = filesIn(DIST).filter((name) => !names.has(withoutHash(name)));
  const unresolved = files
    .filter((name) => /^(node|preload)\b.*\.c?js$/.test(name))
    .flatMap((name) => {
      const isShipped = (target) =>
        target.startsWith('.')
          ? existsSync(join(dist, dirname(name), target))
          : isBuiltin(target) || target === 'electron';
      const targets = [
        ...readFileSync(join(dist, name), 'utf8').replace(COMMENT_LINE, '').matchAll(IMPORT),
      ].map(([, target]) => target);
      return targets.filter((target) => !isShipped(target)).map((target) => `${name} imports ${target}`);
    });
  return [...missing.map((name) => `${name} is missing`), ...unresolved];
}
