import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CLI_ARGS, peer } from './environment.ts';

let scratchRoot;

/** A fresh folder that is removed when the test process exits. */
export function scratchFolder() {
  if (!scratchRoot) {
    scratchRoot = mkdtempSync(join(tmpdir(), 'awp-studio-test-'));
    process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratchRoot, 'case-'));
}

export function start(command, args, env, cwd = undefined) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, AWP_STUDIO_HOME: scratchFolder(), ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (output[name] += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

/** Runs a program to its end; resolves with `{ code, stdout, stderr }`. */
export const runToEnd = (command, args, env = {}, cwd = undefined) => start(command, args, env, cwd).ended;
export const spawnStudio = (args, env = {}) => start(process.execPath, [...CLI_ARGS, ...args], env);
export const runStudio = (args, env = {}) => runToEnd(process.execPath, [...CLI_ARGS, ...args], env);

/** Starts a server and resolves once it has printed its URL. */
export async function startServer(command, args, env) {
  const { child, output, ended } = start(command, args, env);
  const url = await new Promise((resolve, reject) => {
    const look = () => {
      const match = /\b((?:wss?|http):\/\/\S+)\s/.exec(`${output.stdout}${output.stderr}`);
      if (match) resolve(match[1]);
    };
    child.stdout.on('data', look);
    child.stderr.on('data', look);
    ended.then(({ stderr }) => reject(new Error(`${command} ended before it listened:\n${stderr}`)), reject);
  });
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return ended;
  };
  return { url, child, output, ended, stop };
}

export const startStudio = (args, env = {}) => startServer(process.execPath, [...CLI_ARGS, ...args], env);

/** awp-sim as its own command starts it, with two settings for which that has no flag. */
const SIM = `
import argparse, functools, sys, awp_sim.cli as cli
own = argparse.ArgumentParser(allow_abbrev=False)
own.add_argument('--max-basis-age-ms', type=int, default=argparse.SUPPRESS)
own.add_argument('--proprio-hz', type=float, default=argparse.SUPPRESS)
settings, rest = own.parse_known_args()
cli.WorldConfig = functools.partial(cli.WorldConfig, **vars(settings))
sys.exit(cli.main(rest))`;

/** Starts the protocol authors' reference world, with its audit log in `auditDir`. */
export async function startSim(...args) {
  const auditDir = scratchFolder();
  const serve = ['serve', '--port', '0', '--audit-dir', auditDir, ...args];
  return { ...(await startServer(peer('python'), ['-c', SIM, ...serve], {})), auditDir };
}
