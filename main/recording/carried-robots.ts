// The robots that a source carries. Only the newest record of each of their two topics counts, for all of its time.
import Type from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { textAt, valueAt } from '#shared/base/json.ts';
import type { Entry } from '#shared/data/records.ts';
import { RobotBinding } from '#shared/data/robot-binding.ts';
import { ROBOT_TOPICS } from '#shared/model/topics.ts';
import { MODEL_LIMITS } from '#shared/robots/model.ts';
import { decodeRecord } from './entry-codec.ts';
import { storedModel } from './model-file.ts';
import type { Source } from './source.ts';

const Bindings = Type.Array(RobotBinding, { maxItems: MODEL_LIMITS.robots });
const STUDIO = { kind: 'studio', author: 'studio', connection: 0 } as const;

export type RobotEntry = Extract<Entry, { event: keyof typeof ROBOT_TOPICS }>;

function newest({ store, foreign }: Source, event: keyof typeof ROBOT_TOPICS): unknown {
  const raw = store.latestRaw(ROBOT_TOPICS[event], Infinity);
  return raw ? decodeRecord(raw) : foreign?.robots?.[event];
}

export function carriedBindings(source: Source): RobotBinding[] {
  const robots = valueAt(newest(source, 'robots'), ['robots']);
  return violations(Bindings, robots).length === 0 ? (robots as RobotBinding[]) : [];
}

export function carriedModel(source: Source, sha256: string): Buffer | undefined {
  const base64 = textAt(newest(source, 'robot_models'), 'models', sha256);
  return base64 === undefined ? undefined : Buffer.from(base64, 'base64');
}

export const bindingsEntry = (robots: RobotBinding[]): RobotEntry => ({ ...STUDIO, event: 'robots', robots });

/** With each model that the home has, or else the source. */
export async function modelsEntry(
  robots: RobotBinding[],
  home: string,
  source?: Source,
): Promise<RobotEntry> {
  const models: Record<string, string> = {};
  for (const { model } of robots) {
    const bytes = (await storedModel(home, model)) ?? (source && carriedModel(source, model));
    if (bytes) models[model] = bytes.toString('base64');
  }
  return { ...STUDIO, event: 'robot_models', models };
}
