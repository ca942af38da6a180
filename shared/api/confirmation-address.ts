import type { SourceInfo } from './engine.ts';

/** The address under which a confirmation is kept. The demo has a new port each time, and is always the same world. */
export const confirmationAddress = (url: string, sources: SourceInfo[]): string =>
  sources.some(({ demo, address }) => demo && address?.url === url) ? 'demo' : url;
