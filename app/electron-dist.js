// Lets electron-builder package the Electron that the checkout runs, on a machine that can download none.
export default {
  /** @param {{ platformName: string }} target */
  electronDist: ({ platformName }) =>
    platformName === process.platform ? process.env.ELECTRON_OVERRIDE_DIST_PATH : undefined,
};
