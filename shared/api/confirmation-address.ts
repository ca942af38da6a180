import type { SourceInfo } from './engine.ts';

/** The address under which a confirmation is kept. The demo has a new port each time, and is always the same world. */
export const confirmationAddress = (url: string, sources: SourceInfo[]): string =>
  sources.some(({ control }) => control?.demo && control.address.url === url) ? 'demo' : url;
