// Module hooks with which Node imports what the build can: TypeScript, `?raw` files, and names from the project's package.json.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'rolldown/utils';

const MANIFEST = new URL('../../package.json', import.meta.url).href;

function fromTypeScript(path, text) {
  const { code, map, errors } = transformSync(path, text, { target: 'node20', sourcemap: true });
  if (errors.length > 0) throw new SyntaxError(errors[0].message);
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(JSON.stringify(map)).toString('base64')}`;
}

export function load(url, context, nextLoad) {
  const read = () => readFileSync(new URL(url), 'utf8');
  const asModule = (source) => ({ format: 'module', source, shortCircuit: true });
  if (url === MANIFEST) return asModule(`export const { productName, version } = ${read()}`);
  if (url.endsWith('?raw')) return asModule(`export default ${JSON.stringify(read())}`);
  if (/\.tsx?(\?|$)/.test(url)) return asModule(fromTypeScript(fileURLToPath(url), read()));
  return nextLoad(url, context);
}
