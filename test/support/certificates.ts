import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './processes.ts';

/** A new authority and a certificate from it: awp-sim's flags and Node's options for the one, and the file that trusts the other. */
export function makeCertificates(names) {
  const folder = scratchFolder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  const newKey = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes';
  writeFileSync(join(folder, 'names.cnf'), `subjectAltName=${names}\n`);
  openssl(`req -x509 ${newKey} -subj /CN=authority -days 2 -keyout ca.key -out ca.pem`);
  openssl(`req ${newKey} -subj /CN=world -keyout world.key -out world.csr`);
  openssl('x509 -req -in world.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names.cnf -out world.pem');
  const flags = ['--tls-cert', join(folder, 'world.pem'), '--tls-key', join(folder, 'world.key')];
  const [cert, key, ca] = ['world.pem', 'world.key', 'ca.pem'].map((name) =>
    readFileSync(join(folder, name)),
  );
  return { flags, tls: { cert, key }, ca, caFile: join(folder, 'ca.pem') };
}
