// What an MCP host needs in order to reach a tap.
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { McpServerEntry } from '#shared/api/tap.ts';
import { studioHome } from '../../system/home.ts';

/** How to start this very installation of the studio, up to the name of a command. */
export type OwnCommand = Pick<McpServerEntry, 'command' | 'args'>;

const tokenFileOf = (tapUrl: string) => join(studioHome(), 'demo-tokens', new URL(tapUrl).port);

/** Only the studio knows the demo's token. It goes in a file that only this user can read, and never in the entry. */
export async function offerTap(
  { command, args }: OwnCommand,
  tapUrl: string,
  demoToken: string | undefined,
): Promise<McpServerEntry> {
  const flags = ['--world', `${demoToken === undefined ? 'world' : 'depot'}=${tapUrl}`];
  if (demoToken !== undefined) {
    const file = tokenFileOf(tapUrl);
    flags.push('--token-file', `depot=${file}`);
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFileAtomic(file, demoToken, { mode: 0o600, fsync: false });
    } catch {
      // The demo must run in a home that cannot be written. The bridge then says which file it lacks.
    }
  }
  // A host passes on next to nothing of its environment, and the recording belongs in this studio's library.
  const isMoved = process.env.AWP_STUDIO_HOME !== undefined || process.env.XDG_DATA_HOME !== undefined;
  return {
    command,
    args: [...args, 'mcp', ...flags],
    ...(isMoved && { env: { AWP_STUDIO_HOME: studioHome() } }),
  };
}

export async function withdrawDemoToken(tapUrl: string): Promise<void> {
  try {
    await rm(tokenFileOf(tapUrl), { force: true });
  } catch {
    // The token is of no use once its demo has ended.
  }
}
