// Where the build puts each entry point. Every Node bundle and shared chunk is in one folder.
const beside = (path: string) => new URL(path, import.meta.url);

export const ENTRIES = {
  cli: beside('cli.js'),
  desktop: beside('desktop.js'),
  engine: beside('engine.js'),
  dataWorker: beside('data-worker.js'),
  logWorker: beside('log-worker.js'),
  apiWorker: beside('api-worker.js'),
  gymWorker: beside('gym-worker.js'),
  otlpWorker: beside('otlp-worker.js'),
  demo: beside('demo-world.js'),
  preload: beside('../preload/preload.cjs'),
  page: beside('../renderer/'),
};

/** How the command line tells the desktop app what to open: arguments would show a token to every user. */
export const LAUNCH_VARIABLE = 'AWP_STUDIO_LAUNCH';
