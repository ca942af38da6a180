// The worlds and recordings that the user named. A tool can reach nothing else.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { parse, resolve } from 'node:path';
import type { WorldAddress } from '#shared/api/link.ts';
import { declined, ProblemError } from '#shared/base/problem.ts';
import { isRemote } from '#shared/base/remote-address.ts';
import { addressProblem } from '../../awp/link/address.ts';
import { nameOf, resolveAddress } from '../../system/file-address.ts';
import { whyNotRead } from '../../system/file-faults.ts';
import { addressOf, type AddressOptions } from '../../awp/link/address-flags.ts';

export interface NamedWorld {
  name: string;
  address: WorldAddress;
  token?: string;
  tokenFile?: string;
  /** The operator lets an assistant act here on an observation that the world would refuse as too old. */
  omitsStaleBasis: boolean;
}

interface NamedRecording {
  name: string;
  path: string;
}

export interface Catalogue {
  worlds: NamedWorld[];
  recordings: NamedRecording[];
}

/** Each list holds `NAME=VALUE` or a bare value. */
export interface CatalogueFlags extends AddressOptions {
  world?: string[];
  recording?: string[];
  token?: string[];
  tokenFile?: string[];
  omitStaleBasis?: string[];
}

const NAMED = /^([\w-]{1,64})=(.*)$/s;

const toName = (text: string) => text.replace(/[^\w-]+/g, '-').slice(0, 64);
const tokenVariable = (name: string) => `AWP_TOKEN_${name.toUpperCase().replaceAll('-', '_')}`;

function split(flag: string): { name: string | undefined; value: string } {
  const [, name, value = flag] = NAMED.exec(flag) ?? [];
  return { name, value };
}

/** Two names that shared a variable would be sent each other's token. */
function requireDistinct(what: string, names: string[]): void {
  const keys = names.map(tokenVariable);
  const repeated = names.find((name, index) => keys.indexOf(tokenVariable(name)) !== index);
  if (repeated === undefined) return;
  throw declined(`Two ${what}s are named “${repeated}”`, {
    advice: `Give each a name of its own, as in --${what} NAME=….`,
  });
}

/** A value is never quoted, since it may be a token. */
function byWorld(flag: string, given: string[], names: string[]): Map<string, string> {
  const values = new Map<string, string>();
  for (const text of given) {
    const { name = '', value } = split(text);
    // A token may hold an equals sign of its own.
    const [world, own] = names.includes(name) ? [name, value] : [names.length === 1 && names[0], text];
    if (!world)
      throw declined(`A ${flag} names none of the worlds`, {
        advice: `Write ${flag} NAME=…, with a name that a --world has.`,
      });
    if (values.has(world)) throw declined(`The world “${world}” has more than one ${flag}`);
    values.set(world, own);
  }
  return values;
}

function readWorlds(flags: CatalogueFlags, env: NodeJS.ProcessEnv): NamedWorld[] {
  const named = (flags.world ?? []).map(split).map(({ name = 'world', value }) => ({ name, url: value }));
  const names = named.map(({ name }) => name);
  requireDistinct('world', names);
  const tokens = byWorld('--token', flags.token ?? [], names);
  const files = byWorld('--token-file', flags.tokenFile ?? [], names);
  const unguarded = flags.omitStaleBasis ?? [];
  if (unguarded.some((name) => !names.includes(name)))
    throw declined('An --omit-stale-basis names none of the worlds', {
      advice: `Choose from: ${names.join(', ')}.`,
    });
  return named.map(({ name, url }) => {
    const address = addressOf(url, flags);
    const file = files.get(name);
    if (file !== undefined && tokens.has(name))
      throw declined(`The world “${name}” has both a --token and a --token-file`);
    // With several worlds, a nameless token would be shown to some that it is not meant for.
    const inherited = env[tokenVariable(name)] ?? (names.length === 1 ? env.AWP_TOKEN : undefined);
    const given = file === undefined ? (tokens.get(name) ?? inherited) : undefined;
    const token = given === '' ? undefined : given;
    const problem = addressProblem(address, token);
    if (problem) throw new ProblemError({ ...problem, title: `World “${name}”: ${problem.title}` });
    return {
      name,
      address,
      token,
      tokenFile: file && resolve(file),
      omitsStaleBasis: unguarded.includes(name),
    };
  });
}

function readRecordings(flags: string[]): NamedRecording[] {
  const recordings = flags.map(split).map(({ name, value }) => {
    const path = resolveAddress(value);
    if (!isRemote(path) && !existsSync(path))
      throw declined(`Cannot open ${value}`, { detail: 'There is no such file.' });
    return { name: name ?? toName(parse(nameOf(path)).name), path };
  });
  requireDistinct(
    'recording',
    recordings.map(({ name }) => name),
  );
  return recordings;
}

/** It dials nothing and writes nothing. */
export function readCatalogue(flags: CatalogueFlags, env: NodeJS.ProcessEnv): Catalogue {
  const catalogue = { worlds: readWorlds(flags, env), recordings: readRecordings(flags.recording ?? []) };
  if (catalogue.worlds.length + catalogue.recordings.length > 0) return catalogue;
  throw declined('There is nothing to offer an assistant', {
    advice: 'Name a world or a recording, as in --world arm=ws://127.0.0.1:8710 or --recording run=run.mcap.',
  });
}

/** A file is read for each connection, so that its token can change while the host runs. */
export async function tokenOf({ name, token, tokenFile }: NamedWorld): Promise<string | undefined> {
  if (tokenFile === undefined) return token;
  const text = await readFile(tokenFile, 'utf8').catch((error: unknown) => {
    throw declined(`The token file of “${name}” cannot be read`, {
      detail: whyNotRead(tokenFile, error),
      advice: 'Ask the user to start the world, or to correct --token-file.',
    });
  });
  return text.trim();
}

/** The only one needs no naming. */
export function choose<Item extends { name: string }>(what: string, items: Item[], name?: string): Item {
  const [first] = items;
  const item = name === undefined && items.length === 1 ? first : items.find((each) => each.name === name);
  if (item) return item;
  if (!first)
    throw declined(`The user has configured no ${what}`, { advice: `They can add one with --${what}.` });
  throw declined(name === undefined ? `Name the ${what}` : `No ${what} of that name is configured`, {
    advice: `Choose from: ${items.map((each) => each.name).join(', ')}.`,
  });
}
