import { expect, test } from 'vitest';
import { addressProblem, streamObjection } from './address.ts';

const TOKEN = 'st_0123456789abcdef';

test.for([
  ['ws://127.0.0.1:8710', undefined],
  ['ws://127.8.9.10', undefined],
  ['ws://localhost/awp?world=2', undefined],
  ['ws://[::1]:8710', undefined],
  ['wss://robot.example', undefined],
  ['ws://robot.example', 'needs-consent'],
  ['ws://127.0.0.1.robot.example', 'needs-consent'],
  ['ws://localhost.robot.example', 'needs-consent'],
  ['http://127.0.0.1', 'bad-address'],
  ['127.0.0.1:8710', 'bad-address'],
  ['ws://127.0.0.1#part', 'bad-address'],
  ['wss://me:secret@robot.example', 'bad-address'],
  ['wss://robot.example/?Token=x', 'bad-address'],
  ['wss://robot.example/?jwt=x', 'bad-address'],
  ['wss://robot.example/awp;jsessionid=x', 'bad-address'],
  [`wss://robot.example/?q=${'0f'.repeat(16)}`, 'bad-address'],
  [`wss://robot.example/?robotId=${'0f'.repeat(16)}&env=warehouse2024floor3`, undefined],
  ['wss://robot.example/?accesskey=x', 'bad-address'],
  ['wss://robot.example/?userPass=x', 'bad-address'],
  ['wss://robot.example/?se=2027&sig=x', 'bad-address'],
  ['wss://robot.example/?X-Amz-Signature=x', 'bad-address'],
  ['wss://robot.example/?q=Zm9vYmFy7QmF6cXV4K3lk9w', 'bad-address'],
  ['wss://robot.example/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln', 'bad-address'],
  [
    'wss://robot.example/?robot=550e8400-e29b-41d4-a716-446655440000&design=warehouse_2027_north_hall',
    undefined,
  ],
  [`wss://robot.example/?t=${TOKEN}`, 'bad-address'],
])('with a token, %s gives %s', ([url, kind]) => {
  expect(addressProblem({ url }, TOKEN)?.kind).toBe(kind);
});

test('another machine needs no consent without a token, and none further once it is given', () => {
  expect(addressProblem({ url: 'ws://robot.example' }, undefined)).toBeUndefined();
  expect(addressProblem({ url: 'ws://robot.example', allowCleartextToken: true }, TOKEN)).toBeUndefined();
});

test('a token that cannot go in a header is refused without being repeated', () => {
  const problem = addressProblem({ url: 'ws://localhost' }, `${TOKEN}\n`);
  expect(problem.kind).toBe('invalid-input');
  expect(JSON.stringify(problem)).not.toContain(TOKEN);
});

test.for([
  ['wss://robot.example', 'wss://robot.example:9000/stream', undefined],
  ['ws://localhost:1', 'ws://127.0.0.1:1/stream', undefined],
  ['ws://localhost:1', 'ws://127.0.0.1:2/stream', /need not be the world/],
  ['ws://127.0.0.2:1', 'ws://127.0.0.1:1/stream', /need not be the world/],
  ['wss://robot.example', 'wss://other.example/stream', /other\.example/],
  ['wss://robot.example', 'wss://127.0.0.1/stream', /goes only to robot/],
  ['wss://localhost:1', 'ws://localhost:1/stream', /downgrade/],
  ['ws://robot.example', 'ws://robot.example/stream', /unencrypted/],
  ['ws://localhost', '/stream', /not a WebSocket URL/],
])('from %s, the stream %s meets %s', ([url, stream, objection]) => {
  expect(streamObjection({ url }, stream, TOKEN)).toEqual(objection && expect.stringMatching(objection));
});

test('consent to cleartext covers a stream on that host and no other', () => {
  const address = { url: 'ws://robot.example', allowCleartextToken: true };
  expect(streamObjection(address, 'ws://robot.example/stream', TOKEN)).toBeUndefined();
  expect(streamObjection(address, 'ws://other.example/stream', TOKEN)).toBeDefined();
});
