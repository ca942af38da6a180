import type { Command } from 'commander';

export function registerA2g(program: Command): void {
  program.command('a2g', { hidden: true });
}
