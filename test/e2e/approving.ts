export const TOKEN = 'the-approver-token';

/** awp-sim's flags for a world that asks, and waits for an agent that sends no pings. */
export const APPROVAL = [
  '--features',
  'approval',
  '--approver-token',
  TOKEN,
  '--watchdog-ms',
  '30000',
  '--max-duration-ms',
  '60000',
];

export const request = (page) => page.getByRole('region', { name: 'Request', exact: true });
