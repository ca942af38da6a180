import { expect, test } from 'vitest';
import { CALIBRATION_STEPS, observePad, skipStep, startCalibration } from './calibration.ts';
import { handiestButton, InputReader } from './input.ts';
import { chosenAmong, NO_PAD } from './pad-layout.ts';

/** Its left stick is on axes 3 (inverted) and 0, its left trigger rests at 1 on axis 1, and its hat is axis 2. */
const REST = [0.02, 1, 1.286, 0];
const pad = (axes = {}, held = []) => ({
  id: 'Odd pad',
  index: 0,
  connected: true,
  mapping: '',
  axes: Object.assign([...REST], axes),
  buttons: [0, 1, 2, 3, 4, 5, 6].map((at) => ({ pressed: held.includes(at), value: 0 })),
});
const PUSHES = {
  left_x: [pad({ 3: -0.6, 0: 0.55 }), pad({ 3: -1, 0: 0.3 })],
  left_y: [pad({ 0: 1 })],
  left_trigger: [pad({ 1: 0 }), pad({ 1: -1 })],
  GamepadLeftBumper: [pad({}, [6])],
  GamepadDpadUp: [pad({ 2: -1 })],
  GamepadDpadLeft: [pad({ 2: 0.714 })],
};
const push = (calibration, readings) => [...readings, pad()].reduce(observePad, calibration);

test('reads nothing of an unknown pad, and says that it is not calibrated', () => {
  const sample = new InputReader().read({ pad: pad({ 0: 1 }, [4]), hasFocus: true });
  expect(sample).toMatchObject({ isPadUncalibrated: true, held: [] });
  expect(new Set(Object.values(sample.axes))).toEqual(new Set([0]));
});

test('learns where each control is and which way it goes, and reads only those', () => {
  const { layout } = CALIBRATION_STEPS.gamepad.reduce(
    (calibration, [name]) => (PUSHES[name] ? push(calibration, PUSHES[name]) : skipStep(calibration)),
    startCalibration(pad()),
  );
  const read = (...state) => new InputReader().read({ pad: pad(...state), layout, hasFocus: true });
  expect(read()).toMatchObject({ isPadUncalibrated: false, axes: { left_y: 0, left_trigger: 0 }, held: [] });
  expect(read({ 3: 0.5, 0: -1, 1: -0.5, 2: 0.714 }, [4, 6])).toMatchObject({
    axes: { left_x: -0.5, left_y: -1, left_trigger: 0.75, right_x: 0 },
    held: ['GamepadLeftBumper', 'GamepadDpadLeft'],
  });
});

test('gives no stick’s axis a second job, and takes no nudge for a push', () => {
  const first = push(startCalibration(pad()), PUSHES.left_x);
  expect(push(first, [pad({ 3: 1 })])).toMatchObject({ step: 1, wasTaken: true });
  expect(push(first, [pad({ 0: 0.4 })])).toBe(first);
});

test('reads all six axes of a puck, both ways, though a push moves its neighbours too', () => {
  const puck = (axes = {}) => ({ ...pad(), axes: Object.assign(Array(6).fill(0), axes) });
  const { layout } = [0, 1, 2, 5, 4, 3].reduce(
    (calibration, at) => [puck({ [at]: 1, [(at + 1) % 6]: 0.4 }), puck()].reduce(observePad, calibration),
    startCalibration(puck(), 'puck'),
  );
  const { axes } = new InputReader().read({
    pad: puck([0.1, 0.2, 0.3, -0.4, -0.5, 0.6]),
    layout,
    hasFocus: true,
  });
  expect(axes).toMatchObject({
    left_x: 0.1,
    left_y: 0.2,
    right_y: 0.3,
    tilt_y: -0.4,
    tilt_x: -0.5,
    right_x: 0.6,
  });
});

test('learns a joystick whose throttle rests off centre, and reads no throttle', () => {
  const pushes = { left_x: pad({ 0: 1 }), left_y: pad({ 3: 1 }), GamepadLeftBumper: pad({}, [0]) };
  const { layout } = CALIBRATION_STEPS.joystick.reduce(
    (calibration, [name]) => (pushes[name] ? push(calibration, [pushes[name]]) : skipStep(calibration)),
    startCalibration(pad(), 'joystick'),
  );
  const read = new InputReader().read({ pad: pad({ 3: -1, 1: -1 }, [0]), layout, hasFocus: true });
  expect(Object.entries(read.axes).filter(([, value]) => value !== 0)).toEqual([['left_y', -1]]);
  expect(read.held).toEqual(['GamepadLeftBumper']);
});

test('hints at a key where the device lacks the button', () => {
  const buttons = ['GamepadStart', 'Digit1'];
  expect([
    handiestButton(buttons, { mapping: 'standard' }),
    handiestButton(buttons, pad(), { GamepadStart: {} }),
    handiestButton(buttons, pad(), { GamepadWest: {} }),
    handiestButton(buttons),
  ]).toEqual(['GamepadStart', 'GamepadStart', 'Digit1', 'Digit1']);
});

test('finds the chosen device again under another index, and tells two of a make apart', () => {
  const pads = ['Wheel', 'Puck', 'Puck'].map((id, index) => ({ ...pad(), id, index }));
  const choices = [undefined, '2:Puck', '0:Puck', '1:Gone', NO_PAD];
  expect(choices.map((chosen) => chosenAmong(pads, chosen)?.index)).toEqual([0, 2, 1, 0, undefined]);
});
