import type { ControlConnection } from './control-connection.ts';
import { ANSWER_TIMEOUT_MS } from './handshake.ts';

/** Sends raw text before any session. One that it opens is closed again, since no lease would watch it. */
export function sendSessionless(connection: ControlConnection, text: string): void {
  const { message, answer } = connection.sendRaw(text);
  if (message.type !== 'request' || !['session.open', 'session.resume'].includes(message.method)) return;
  answer?.then(
    () => connection.request('session.close', {}, ANSWER_TIMEOUT_MS).catch(() => connection.close()),
    // The refusal is in the records, and opened nothing.
    () => undefined,
  );
}
