// `s3://bucket/key` as a signed request, by the variables and files that AWS's own tools read.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import aws4 from 'aws4';
import { FetchFault } from './fetch-fault.ts';

type Settings = Record<string, string | undefined>;

/** The keys of one section of an INI file, or nothing if it has no such section. One that is nested is `outer.inner`. */
function sectionOf(path: string, name: string): Settings | undefined {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
  const section = text.split(/^\s*\[/m).find((part, at) => at > 0 && part.split(']')[0]?.trim() === name);
  if (section === undefined) return undefined;
  const settings: Settings = {};
  let outer = '';
  for (const [, indent, key = '', value] of section.matchAll(/^([ \t]*)(\w+)[ \t]*=[ \t]*(\S*)/gm)) {
    if (!indent) outer = '';
    if (value) settings[outer + key] = value;
    else if (!indent) outer = `${key}.`;
  }
  return settings;
}

function profileOf(env: Settings): Settings {
  const name = env.AWS_PROFILE ?? 'default';
  const inHome = (file: string) => join(homedir(), '.aws', file);
  const configPath = env.AWS_CONFIG_FILE ?? inHome('config');
  const config = sectionOf(configPath, name === 'default' ? name : `profile ${name}`);
  const keys = sectionOf(env.AWS_SHARED_CREDENTIALS_FILE ?? inHome('credentials'), name);
  if (name !== 'default' && !config && !keys) throw new FetchFault(`There is no AWS profile “${name}”.`);
  const services =
    config?.services === undefined ? undefined : sectionOf(configPath, `services ${config.services}`);
  return {
    ...config,
    ...keys,
    endpoint_url: services?.['s3.endpoint_url'] ?? config?.endpoint_url ?? keys?.endpoint_url,
  };
}

function credentialsOf(env: Settings, profile: Settings) {
  const [accessKeyId, secretAccessKey, sessionToken] = env.AWS_ACCESS_KEY_ID
    ? [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN]
    : [profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token];
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  if (accessKeyId) throw new FetchFault('The AWS access key has no secret key with it.');
  if (profile.sso_session ?? profile.sso_start_url ?? profile.role_arn ?? profile.credential_process)
    throw new FetchFault(
      'The AWS profile has no keys of its own. Set the variables that `aws configure export-credentials --format env` prints.',
    );
  return undefined;
}

/** Without keys the request is not signed, as suits a public bucket. With a `query` it is to the bucket itself. */
export function s3Request(
  address: string,
  query?: Record<string, string>,
): { url: URL; headers: Record<string, string> } {
  const [, bucket, key = ''] = /^s3:\/\/([\w.-]+)\/(.*)$/is.exec(address) ?? [];
  if (!bucket || !(key || query)) throw new FetchFault('An S3 address is s3://BUCKET/KEY.');
  // A URL cannot hold these, and would lead to another object.
  if (`${bucket}/${key}`.split('/').some((part) => part === '.' || part === '..'))
    throw new FetchFault('An S3 address with “.” or “..” as a folder cannot be read.');
  const env: Settings = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value));
  const profile = profileOf(env);
  const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? profile.region ?? 'us-east-1';
  const endpoint = env.AWS_ENDPOINT_URL_S3 ?? env.AWS_ENDPOINT_URL ?? profile.endpoint_url;
  // A dot in a bucket's name would not match AWS's certificate.
  const atAws = bucket.includes('.')
    ? `https://s3.${region}.amazonaws.com/${bucket}`
    : `https://${bucket}.s3.${region}.amazonaws.com`;
  const base = endpoint === undefined ? atAws : `${endpoint.replace(/\/+$/, '')}/${bucket}`;
  if (!/^https?:\/\//i.test(base) || !URL.canParse(base))
    throw new FetchFault('The S3 endpoint or region does not make an http:// or https:// address.');
  const url = new URL(`${base}/${key.split('/').map(encodeURIComponent).join('/')}`);
  // S3 does not take a plus for a space.
  if (query) url.search = new URLSearchParams(query).toString().replaceAll('+', '%20');
  const credentials = credentialsOf(env, profile);
  if (!credentials) return { url, headers: {} };
  const { headers } = aws4.sign(
    { service: 's3', region, host: url.host, path: url.pathname + url.search },
    credentials,
  );
  return { url, headers: headers as Record<string, string> };
}
