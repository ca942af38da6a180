import { expect, test } from 'vitest';
import { httpProblem, socketProblem } from './dial-problems.ts';

test.for([
  ['ENOTFOUND', 'The host name is unknown', 'spelling'],
  ['ETIMEDOUT', 'The world did not answer in time', 'firewall'],
  ['EHOSTUNREACH', 'The world cannot be reached', 'network'],
  ['CERT_HAS_EXPIRED', 'The world’s certificate is not trusted', 'Renew'],
  ['DEPTH_ZERO_SELF_SIGNED_CERT', 'The world’s certificate is not trusted', 'PEM file'],
])('explains %s', ([code, title, advice]) => {
  const problem = socketProblem(Object.assign(new Error(code), { code }), new URL('wss://robot.example'));
  expect(problem).toMatchObject({ title, advice: expect.stringContaining(advice) });
});

test('takes a gateway error for a world that is down, and a missing page for the wrong server', () => {
  expect([httpProblem(502, true).kind, httpProblem(404, true).kind]).toEqual(['unreachable', 'not-awp']);
});

test('a server without the subprotocol is not put down to the port', () => {
  const { advice } = socketProblem(new Error('Server sent no subprotocol'), new URL('ws://127.0.0.1:8710'));
  expect(advice).toContain('Sec-WebSocket-Protocol');
});
