import type { Command } from 'commander';

export function registerWorld(program: Command): void {
  program.command('world');
}
