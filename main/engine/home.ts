import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { PRODUCT } from '#shared/product.ts';

/** Where settings, recordings and markers live. */
export const studioHome = (): string =>
  resolve(process.env.AWP_STUDIO_HOME ?? envPaths(PRODUCT.name, { suffix: '' }).data);
