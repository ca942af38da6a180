import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeCertificates } from '#test/support/certificates.ts';
import { problemOf, watchedLink } from '#test/support/links.ts';
import { runStudio, scratchFolder } from '#test/support/processes.ts';
import { startSmallWorld } from '#test/support/small-world.ts';
import { openAgent, tapForTest } from '#test/support/taps.ts';

const connectProblem = (url, address) => problemOf(watchedLink(url, address).link.connect());

async function guardedWorld() {
  const [own, client] = [makeCertificates('IP:127.0.0.1'), makeCertificates('DNS:operator')];
  const server = createServer({ ...own.tls, ca: client.ca, requestCert: true });
  const { url } = await startSmallWorld({}, server);
  const [certFile, keyFile] = [client.flags[1], client.flags[3]];
  return { url: url.replace('ws:', 'wss:'), own, client, files: { caFile: own.caFile, certFile, keyFile } };
}

test('presents a client certificate, also through a tap, and names what is wrong without one', async () => {
  const { url, own, client, files } = await guardedWorld();
  expect(await connectProblem(url, { caFile: own.caFile })).toMatchObject({
    advice: expect.stringContaining('client certificate'),
  });
  expect((await connectProblem(url, { ...files, keyFile: own.flags[3] })).title).toBe(
    'The client key does not fit the certificate',
  );
  expect((await connectProblem(url, { ...files, keyFile: undefined })).title).toBe(
    'The client certificate needs its key',
  );
  const certFile = join(scratchFolder(), 'both.pem');
  writeFileSync(certFile, Buffer.concat([client.tls.cert, client.tls.key]));
  const { tap } = await tapForTest(url, { caFile: own.caFile, certFile });
  expect((await openAgent(tap.url)).ready.session_id).toBe('sess_1');
});

test('trusts the system’s authorities', async () => {
  const { url, files } = await guardedWorld();
  const check = (env) => runStudio(['check', url, '--cert', files.certFile, '--key', files.keyFile], env);
  const [untrusted, trusted] = await Promise.all([check({}), check({ SSL_CERT_FILE: files.caFile })]);
  expect(untrusted.stdout + untrusted.stderr).toContain('certificate is not trusted');
  expect(trusted.code, trusted.stdout + trusted.stderr).toBe(0);
});
