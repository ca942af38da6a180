import { expect, it } from 'vitest';
import { Redactor } from './redactor.ts';

const message = (body) => ({
  kind: 'message',
  connection: 1,
  author: 'world',
  text: typeof body === 'string' ? body : JSON.stringify(body),
});

it('replaces tokens at any depth, and lists where', () => {
  const { text, redacted } = new Redactor().redact(
    message({ result: { session_token: 'st_example', more: [{ snapshot_token: 'snap_example' }] } }),
  );
  expect(JSON.parse(text).result.session_token).toBe('[redacted:sha256:7f44226d]');
  expect(text).not.toContain('_example');
  expect(redacted).toEqual(['/result/session_token', '/result/more/0/snapshot_token']);
});

it('leaves other messages byte for byte', () => {
  const entry = message('{ "params": {"n": 9007199254740993, "session_token": {"type": "string"}} }');
  expect(new Redactor().redact(entry)).toEqual(entry);
});

it.each([
  ['an escaped key', '{"result":{"session\\u005ftoken":"st_example"}}'],
  ['a message that was cut short', '{"result":{"session_token": "st_example'],
])('finds a token behind %s', (_, text) => {
  expect(new Redactor().redact(message(text)).text).not.toContain('st_example');
});

it('removes a credential that a world echoes', () => {
  const redactor = new Redactor();
  redactor.protect('the-bearer-token');
  redactor.redact(message({ result: { session_token: 'st_example' } }));
  const echoes = [
    message({ error: { data: { detail: 'no st_example' } } }),
    { kind: 'connection', reason: 'bad the-bearer-token' },
  ];
  expect(JSON.stringify(echoes.map((entry) => redactor.redact(entry)))).not.toMatch(
    /st_example|the-bearer-token/,
  );
});

it('applies the manifest’s redact_paths to what follows it', () => {
  const redactor = new Redactor();
  redactor.redact(
    message({ result: { safety_policy: { audit: { redact_paths: ['/params/pin', '/task/content'] } } } }),
  );
  const { text, redacted } = redactor.redact(message({ params: { params: { pin: 4711, door: 'front' } } }));
  expect(JSON.parse(text).params.params).toEqual({
    pin: expect.stringMatching(/^\[redacted:/),
    door: 'front',
  });
  expect(redacted).toEqual(['/params/params/pin']);
});

const declaring = (...redact_paths) => {
  const redactor = new Redactor();
  redactor.redact(message({ result: { safety_policy: { audit: { redact_paths } } } }));
  return redactor;
};

it('takes the length of a list for no path into it', () => {
  const entry = message({ params: { list: [1] } });
  expect(declaring('/list/length').redact(entry)).toEqual(entry);
});

it('keeps nothing of a message that is past a limit, if it may hold a redacted path', () => {
  const text = `{"params":{"pin":4711,"deep":${'['.repeat(200)}${']'.repeat(200)}}}`;
  expect(declaring('/pin').redact(message(text)).text).toMatch(/^"\[redacted:sha256:\w+\]"$/);
});

it('still knows the first and the newest credentials after a flood of them', () => {
  const redactor = new Redactor();
  for (let count = 0; count <= 1000; count++) redactor.protect(`secret-${count}-token`);
  expect(redactor.scrub('secret-0-token secret-1000-token')).not.toContain('secret');
});

it.each([
  ['percent-encoded', encodeURIComponent],
  ['percent-encoded in lower case', (text) => encodeURIComponent(text).toLowerCase()],
  ['percent-encoded twice', (text) => encodeURIComponent(encodeURIComponent(text))],
  ['with escaped slashes', (text) => text.replaceAll('/', '\\/').replaceAll('+', '\\u002B')],
])('removes a credential that a world quotes %s', (_, spell) => {
  const redactor = new Redactor();
  redactor.protect('hush/hush+hush=');
  const { text } = redactor.redact(message(`{"params":{"note":"refused ${spell('hush/hush+hush=')}."}}`));
  expect(JSON.parse(text).params.note).toMatch(/^refused \[redacted:sha256:\w+\]\.$/);
});

it('removes a redacted value and a short token from an error, and leaves a name that equals one', () => {
  const redactor = declaring('/params/login');
  redactor.protect('dev');
  redactor.redact(message({ params: { params: { login: { pin: 4711, door: 'wave' } } } }));
  const { text } = redactor.redact(
    message({ error: { data: { detail: 'pin 4711 does not open wave for dev on this device' } } }),
  );
  expect(text.replace(/\[redacted:.*?\]/g, '_')).toContain('pin _ does not open _ for _ on this device');
  const named = message({ params: { type: 'wave', detail: 'fine' } });
  expect(redactor.redact(named)).toEqual(named);
});

it('removes the credential in the address of a stream, and any long value from a connection’s', () => {
  const redactor = new Redactor();
  const ready = message({
    result: { stream_endpoints: [{ url: 'wss://robot.example/s?v=2&sig=hush-hush' }] },
  });
  const dialled = { kind: 'connection', url: 'wss://robot.example/?v=2&q=whisper-whisper' };
  const texts = [redactor.redact(ready).text, redactor.redact(dialled).url];
  expect(texts).toEqual([
    expect.stringContaining('v=2&sig=[redacted'),
    expect.stringContaining('v=2&q=[redacted'),
  ]);
});

it('removes a token from a JSON payload, and leaves any other frame as it is', () => {
  const redactor = new Redactor();
  redactor.protect('the-bearer-token');
  const frame = (text) => ({ kind: 'frame', frame: { payload: Buffer.from(text) } });
  const { payload } = redactor.redact(frame('{"log":"größe the-bearer-token"}')).frame;
  expect(JSON.parse(payload).log).toMatch(/^größe \[redacted:sha256:\w+\]$/);
  const clean = frame('{"log":"größe"}');
  expect(redactor.redact(clean)).toBe(clean);
});
