export const LOG_LEVELS = ['debug', 'info', 'warning', 'error', 'fatal'] as const;

export interface LogEntry {
  level: (typeof LOG_LEVELS)[number] | undefined;
  /** The node or logger that wrote it. */
  name: string;
  text: string;
}
