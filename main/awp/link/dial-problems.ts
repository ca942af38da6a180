// What each way of failing to open a WebSocket means to a person.
import { STATUS_CODES } from 'node:http';
import type { Problem } from '#shared/base/problem.ts';

const CHECK_ADDRESS = 'Check the port and path against the address that the world prints when it starts.';

export const notAwp = (detail: string, code?: string): Problem => ({
  kind: 'not-awp',
  title: 'This is not an AWP server',
  code,
  detail,
  advice: CHECK_ADDRESS,
});

export const timedOut = (detail: string): Problem => ({
  kind: 'unreachable',
  title: 'The world did not answer in time',
  detail,
  advice: 'Check that the world is running, and that no firewall is in the way.',
});

/** The server answered the upgrade request with an ordinary HTTP response. */
export function httpProblem(status: number, sentToken: boolean): Problem {
  const code = `HTTP ${status}`;
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status === 401 || status === 403) {
    const [title, advice] = sentToken
      ? ['The world refused the token', 'Check that it is this world’s token, and still current.']
      : ['The world needs a token', 'Get one from whoever runs the world, and connect with it.'];
    return { kind: 'unauthorized', title, code, advice };
  }
  if (status >= 500) {
    const detail = `The server, or a proxy in front of it, answered ${answer}.`;
    const advice = 'Check that the world is running, then try again.';
    return { kind: 'unreachable', title: 'The world is not available', code, detail, advice };
  }
  const redirect = status >= 300 && status < 400 ? ' Redirects are not followed.' : '';
  return notAwp(`It answered ${answer} instead of opening a WebSocket.${redirect}`, code);
}

function certificateAdvice(code: string): string {
  if (code.includes('ALTNAME')) return 'Connect by a name that the certificate lists.';
  if (/EXPIRED|NOT_YET_VALID/.test(code)) return 'Renew the certificate, or check this machine’s date.';
  return 'If the world has its own certificate authority, give that authority’s PEM file.';
}

export function socketProblem(error: NodeJS.ErrnoException, url: URL): Problem {
  const { code, message } = error;
  const unreachable = (title: string, detail: string, advice: string): Problem => ({
    kind: 'unreachable',
    title,
    code,
    detail,
    advice,
  });
  // `ws` gives no code to a fault in the handshake.
  if (code === undefined && message.includes('subprotocol'))
    return {
      ...notAwp('It is a WebSocket server, but does not speak the “awp” subprotocol.'),
      advice:
        'If this is the world, have it accept “awp” in Sec-WebSocket-Protocol, and any proxy pass that header on.',
    };
  if (code === undefined)
    return {
      ...notAwp(`Its WebSocket handshake is broken: ${message}.`),
      advice: 'Look at the world’s WebSocket server, and at any proxy in front of it.',
    };
  if (code.startsWith('HPE_')) return notAwp('It does not speak HTTP, so it cannot open a WebSocket.');
  // An alert is the world's own word on the handshake.
  if (
    /ALERT_(\w*CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/.test(
      `${code} ${message.toUpperCase().replaceAll(' ', '_')}`,
    )
  ) {
    const [title, advice] = [
      'The world refused the TLS handshake',
      'If it needs a client certificate, give one that it trusts.',
    ];
    return { kind: 'bad-certificate', title, code, detail: message.trim(), advice };
  }
  if (/CERT|SIGNATURE|INVALID_CA/.test(code)) {
    const title = 'The world’s certificate is not trusted';
    return { kind: 'bad-certificate', title, code, detail: message, advice: certificateAdvice(code) };
  }
  switch (code) {
    case 'ECONNREFUSED':
      return unreachable(
        'The connection was refused',
        `Nothing is listening at ${url.host}.`,
        'Start the world, or check the port.',
      );
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return unreachable(
        'The host name is unknown',
        `No address was found for ${url.hostname}.`,
        'Check its spelling, and this machine’s network.',
      );
    case 'ETIMEDOUT':
      return timedOut(`${url.host} did not accept the connection.`);
    case 'EPROTO':
      return unreachable(
        'The TLS handshake failed',
        `${url.host} does not seem to speak TLS.`,
        'If the world runs without TLS, use ws://.',
      );
    case 'ECONNRESET':
      return unreachable(
        'The server hung up',
        `${url.host} closed the connection during the handshake.`,
        `Check whether the world expects ${url.protocol === 'ws:' ? 'wss' : 'ws'}://.`,
      );
    default:
      return unreachable('The world cannot be reached', message, 'Check the address and the network.');
  }
}
