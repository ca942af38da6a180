import { expect, it } from 'vitest';
import { patchPreferences } from './preferences.ts';

it('changes only what a patch names', () => {
  const preset = (name, type = 'wave') => ({ name, type, params: {} });
  const patches = [
    { presets: [preset('a'), preset('b')], layouts: { inspect: { n: 1 }, replay: { n: 2 } } },
    { channelLayouts: { camera: { width: 4, height: 3 } } },
    { presets: [preset('a', 'nod'), preset('c')], layouts: { replay: null } },
    { removedPreset: 'b', channelLayouts: { camera: { width: null, stride: 8 }, depth: { width: 2 } } },
  ];
  expect(patches.reduce(patchPreferences, { handBackCommand: 'run' })).toEqual({
    handBackCommand: 'run',
    presets: [preset('a', 'nod'), preset('c')],
    layouts: { inspect: { n: 1 } },
    channelLayouts: { camera: { height: 3, stride: 8 }, depth: { width: 2 } },
  });
});
