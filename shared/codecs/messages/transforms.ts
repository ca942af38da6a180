import { textAt, valueAt } from '../../base/json.ts';
import type { FrameInParent, Transforms } from '../kinds/transforms.ts';
import { frameName, frameOf, isFinitePose, listIn, stampOf, transformOf } from './fields.ts';

function readTransform(entry: unknown): FrameInParent | undefined {
  const frame = frameName(textAt(entry, 'child_frame_id'));
  const parent = frameName(textAt(entry, 'parent_frame_id')) ?? frameOf(entry);
  const holder = valueAt(entry, ['transform']) ?? entry;
  const pose = transformOf(valueAt(holder, ['translation']), valueAt(holder, ['rotation']));
  if (frame === undefined || parent === undefined || !isFinitePose(pose)) return undefined;
  return { frame, parent, ...pose, stampNs: stampOf(entry) };
}

function readAll(entries: unknown[]): Transforms {
  const transforms = entries.flatMap((entry) => readTransform(entry) ?? []);
  return { transforms, skipped: entries.length - transforms.length };
}

export const readOneTransform = (message: unknown): Transforms => readAll([message]);

export const readTransformList = (message: unknown): Transforms => readAll(listIn(message, 'transforms'));
