import { expect, test } from 'vitest';
import { isLayerOn, readSettings } from './settings.ts';
import { trailFieldsOf, trailRow } from './trail-fields.ts';

const vector = [1, 2, 3];
const trails = trailFieldsOf('arm', {
  size_m: vector,
  target_m: vector,
  tip: { frame: 'base', p_m: vector },
});
const trailsOn = (switched) =>
  trails.map(trailRow).flatMap((row) => (isLayerOn(row, switched) ? row.title : []));

test('sizes and targets have trails only when switched on', () => {
  expect(trailsOn({})).toEqual(['arm tip.p_m']);
  expect(
    trailsOn({ 'trail:arm/target_m': true, 'trail:arm/tip/p_m': false, 'trail:arm/size_m': 'yes' }),
  ).toEqual(['arm target_m']);
});

test('settings that are not understood are the defaults', () => {
  const faulty = { layers: [1], colorBy: 7, pointPx: -1, trailS: '20', isTopView: 'yes', followedFrame: {} };
  expect(readSettings(faulty)).toEqual(readSettings({}));
});
