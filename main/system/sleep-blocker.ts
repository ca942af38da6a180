import { spawn, type ChildProcess } from 'node:child_process';
import { Socket } from 'node:net';
import { PRODUCT_TITLE } from '#shared/base/product.ts';

/** `ES_CONTINUOUS | ES_SYSTEM_REQUIRED` is 2147483649. */
const WINDOWS_SCRIPT = [
  `$power = Add-Type -Name Power -PassThru -MemberDefinition '[DllImport("kernel32")] public static extern uint SetThreadExecutionState(uint state);'`,
  '$power::SetThreadExecutionState(2147483649)',
  '[Console]::In.ReadToEnd()',
].join('; ');

/** Each keeps the machine awake until its input ends, which it does however this process dies. */
const INHIBITORS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  linux: ['systemd-inhibit', '--what=idle:sleep', `--who=${PRODUCT_TITLE}`, '--why=A session is open', 'cat'],
  darwin: ['caffeinate', '-i', 'cat'],
  win32: [
    'powershell',
    '-NoProfile',
    '-EncodedCommand',
    Buffer.from(WINDOWS_SCRIPT, 'utf16le').toString('base64'),
  ],
};

let inhibitor: ChildProcess | undefined;

/** Keeps an idle machine from sleeping, where there is no Electron to ask. It never keeps this process alive. */
export function blockSleep(isBlocked: boolean): void {
  if (isBlocked === (inhibitor !== undefined)) return;
  inhibitor?.stdin?.destroy();
  inhibitor = undefined;
  const [program, ...args] = INHIBITORS[process.platform] ?? [];
  if (!isBlocked || program === undefined) return;
  inhibitor = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true });
  // A server or a container may lack the program, and does not sleep.
  inhibitor.on('error', () => undefined).unref();
  if (inhibitor.stdin instanceof Socket) inhibitor.stdin.on('error', () => undefined).unref();
}
