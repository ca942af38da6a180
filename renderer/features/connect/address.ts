import type { Typed } from '../../ui/inputs.tsx';

export function readAddress(typed: string) {
  const url = typed.includes('://') ? typed.trim() : `ws://${typed.trim()}`;
  return { url, isTls: url.toLowerCase().startsWith('wss:') };
}

/** An empty field asks for any free port. */
export const isPort = (port: Typed): port is number | undefined =>
  port === undefined || (typeof port === 'number' && Number.isInteger(port) && port >= 0 && port < 2 ** 16);
