import type { Command } from 'commander';

export function registerReview(program: Command): void {
  program.command('review', { hidden: true });
}
