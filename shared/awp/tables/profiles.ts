/** The profiles that have requirements of their own. A manifest has no field that claims one. */
export const PROFILES = ['robotics', 'sim', 'gui', 'realtime-av'] as const;
export type Profile = (typeof PROFILES)[number];
