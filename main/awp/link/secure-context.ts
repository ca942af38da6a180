// Whom a `wss://` connection trusts, and the certificate that it presents.
import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { SecureContext } from 'node:tls';
import type { TlsFiles } from '#shared/api/link.ts';
import { declined } from '#shared/base/problem.ts';
import { whyNotRead } from '../../system/file-faults.ts';
import { resolveTyped } from '../../system/typed-path.ts';

/** Where Debian, Fedora, SUSE, and Alpine or macOS keep theirs. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

const readPem = (path: string, name: string, advice: string) =>
  readFile(resolveTyped(path), 'utf8').catch((error: unknown) => {
    throw declined(`The ${name} cannot be read`, { detail: whyNotRead(resolveTyped(path), error), advice });
  });

async function readCertificates(path: string, name: string): Promise<string> {
  const advice = 'Give a PEM file, with a line “-----BEGIN CERTIFICATE-----”.';
  const pem = await readPem(path, name, advice);
  try {
    // TLS itself would ignore a file that holds no certificate.
    new X509Certificate(pem);
  } catch {
    throw declined(`The ${name} holds no certificate`, { detail: path, advice });
  }
  return pem;
}

/** Node's own authorities and the system's. Before 22.15, Node cannot ask the system, so its bundle is read. */
async function defaultAuthorities(): Promise<string[]> {
  const tls = await import('node:tls');
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  if (getCACertificates) return [...getCACertificates('default'), ...getCACertificates('system')];
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const paths = [...(SSL_CERT_FILE ? [SSL_CERT_FILE] : SYSTEM_BUNDLES), NODE_EXTRA_CA_CERTS ?? []].flat();
  // A system has only one of them.
  const bundles = await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(() => [])));
  return [...tls.rootCertificates, ...new Set(bundles.flat())];
}

async function createContext({ caFile, certFile, keyFile = certFile }: TlsFiles): Promise<SecureContext> {
  const { createSecureContext } = await import('node:tls');
  const ca = caFile ? await readCertificates(caFile, 'CA file') : await defaultAuthorities();
  if (!keyFile) return createSecureContext({ ca });
  if (!certFile) throw declined('A client key needs its certificate', { detail: keyFile });
  const advice = 'Give the certificate’s own private key, as a PEM file without a passphrase.';
  const cert = await readCertificates(certFile, 'client certificate file');
  const key = await readPem(keyFile, 'client key file', advice);
  if (!key.includes('PRIVATE KEY-----')) {
    const title =
      keyFile === certFile ? 'The client certificate needs its key' : 'The client key file holds no key';
    throw declined(title, { detail: keyFile, advice });
  }
  try {
    return createSecureContext({ ca, cert, key });
  } catch {
    throw declined('The client key does not fit the certificate', { detail: keyFile, advice });
  }
}

/** It parses hundreds of certificates, on the thread that drives, and so is made once. */
let defaultContext: Promise<SecureContext> | undefined;

/** A CA file takes the place of every other authority, so that it pins the world's own. */
export const secureContextFor = (files: TlsFiles): Promise<SecureContext> =>
  files.caFile || files.certFile || files.keyFile
    ? createContext(files)
    : (defaultContext ??= createContext({}));
