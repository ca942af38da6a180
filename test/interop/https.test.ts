import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeCertificates } from '../support/certificates.ts';
import { startFileServer } from '../support/file-server.ts';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio } from '../support/processes.ts';
import { incompressible } from '../support/recorded-session.ts';

test('a recording is read over https from a trusted server only, and never by way of http', async () => {
  const padding = (seq) => incompressible(10_000, seq).toString('base64');
  const bytes = readFileSync(await recordAgents(['ann'], { frames: 40, padding }));
  const { tls, caFile } = makeCertificates('IP:127.0.0.1');
  const plain = await startFileServer(bytes);
  const downgrades = (answer, { request }) => {
    if (request.url === '/moved.mcap')
      Object.assign(answer, { status: 302, headers: { location: plain.url } });
  };
  const secure = await startFileServer(bytes, downgrades, tls);
  for (const server of [plain, secure]) onTestFinished(server.close);

  const info = (url, trusted) => runStudio(['info', url, '--json'], { NODE_EXTRA_CA_CERTS: trusted });
  const [read, untrusted, moved] = await Promise.all([
    info(`${secure.url}?sig=hush`, caFile),
    info(`${secure.url}?sig=hush`, undefined),
    info(`${secure.origin}/moved.mcap`, caFile),
  ]);
  expect(JSON.parse(read.stdout).channels[0]).toMatchObject({ name: 'signals', frames: 40 });
  expect(untrusted).toMatchObject({ code: 2, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
  expect(moved).toMatchObject({ code: 2, stderr: expect.stringContaining('from https:// to http://') });
  expect(plain.requests).toEqual([]);
  expect(JSON.stringify([read, untrusted])).not.toContain('hush');
});
