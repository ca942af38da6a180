const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g;

/**
 * The text of an object that is a member of a valid JSON object. Parsing and writing it again would round
 * integers above 2^53, which are evidence too.
 */
export function rawMember(json: string, key: string): string | undefined {
  const quoted = JSON.stringify(key);
  let depth = 0;
  let previous = '';
  let start: number | undefined;
  for (const { 0: token, index } of json.matchAll(TOKENS)) {
    if (token === '{' || token === '[') {
      if (++depth === 2 && previous === quoted) start = index;
    } else if ((token === '}' || token === ']') && --depth === 1 && start !== undefined) {
      return json.slice(start, index + 1);
    }
    previous = token;
  }
  return undefined;
}
