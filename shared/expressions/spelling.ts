import { parseExpression } from './parse.ts';

const NAME = /^[A-Za-z_$][\w$]*$/;

/** Whether an expression can name a channel as it is: `awp.tf` can, but not `/odom`, `arm-1` or `new`. */
function isPlain(channel: string): boolean {
  try {
    return channel.split('.').every((part) => NAME.test(part)) && parseExpression(channel).type === 'path';
  } catch {
    return false;
  }
}

export function spellKey(key: string | number): string {
  if (/^(0|[1-9]\d{0,8})$/.test(String(key))) return `[${key}]`;
  return NAME.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** How an expression names a value of a channel. */
export const spellPath = (channel: string, keys: readonly (string | number)[] = []): string =>
  (isPlain(channel) ? channel : `channel(${JSON.stringify(channel)})`) + keys.map(spellKey).join('');
