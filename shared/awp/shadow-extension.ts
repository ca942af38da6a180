// What a shadow world says of itself in its manifest. Every recording of it, and every clip of that, carries the mark.
import { isObject } from '../base/json.ts';
import type { WorldManifest } from './schemas/manifest.ts';

export const SHADOW_EXTENSION = 'x-awpstudio.shadow';

export interface ShadowFacts {
  /** The name of the recording that it plays. A shadow of a live world has none. */
  recording?: string;
  /** The agent whose actions that recording holds, if it holds any agent's. */
  driver?: string;
}

/** Nothing for any other world. */
export function shadowOf(manifest: WorldManifest | undefined): ShadowFacts | undefined {
  const facts: unknown = manifest?.extensions?.[SHADOW_EXTENSION];
  if (!isObject(facts)) return undefined;
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  return { recording: text(facts.recording), driver: text(facts.driver) };
}

/** The command channel under which a shadow run keeps the recorded agent's setpoints. No session is granted it. */
export const driverChannel = (channel: string) => `driver.${channel}`;

export const isDriverChannel = (manifest: WorldManifest | undefined, id: string) =>
  shadowOf(manifest) !== undefined &&
  manifest?.command_channels?.some((each) => driverChannel(each.id) === id) === true;

export const NEVER_RAN = 'Its actions and setpoints were admitted and recorded, and never reached a world.';

export const describeShadow = ({ recording }: ShadowFacts) =>
  `This is a shadow run, on the observations of ${recording ?? 'a live world'}.`;

/** What a summary says of a source with this manifest, if it is a shadow's. */
export function describeShadowRun(manifest: WorldManifest | undefined): string[] {
  const shadow = shadowOf(manifest);
  return shadow ? [`${describeShadow(shadow)} ${NEVER_RAN}`] : [];
}
