import { productName, version } from '../../package.json';

/** How the studio names itself to a world, in a recording and on the command line. */
export const PRODUCT = { name: 'awp-studio', version, vendor: 'awp-studio' };

/** How it names itself to a person. */
export const PRODUCT_TITLE = productName;
