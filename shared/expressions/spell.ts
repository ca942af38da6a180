import { parseExpression } from './parse.ts';

const isName = (text: string) => /^[A-Za-z_]\w*$/.test(text);

/** A word such as `true` or `new` cannot begin a path. */
function isPlainChannel(id: string): boolean {
  try {
    return id.split('.').every(isName) && parseExpression(id).type === 'path';
  } catch {
    return false;
  }
}

/** The expression for a value in a channel's payloads. */
export function spellPath(channel: string, keys: readonly string[]): string {
  const steps = keys.map((key) =>
    isName(key) ? `.${key}` : `[${/^(0|[1-9]\d*)$/.test(key) ? key : JSON.stringify(key)}]`,
  );
  return (isPlainChannel(channel) ? channel : `channel(${JSON.stringify(channel)})`) + steps.join('');
}
