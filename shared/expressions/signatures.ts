/** How each function is called, and what it gives. A `?` marks an argument that may be left out. */
export const SIGNATURES = {
  abs: ['x', 'Absolute value'],
  sqrt: ['x', 'Square root'],
  sign: ['x', '−1, 0 or 1'],
  round: ['x', 'The nearest whole number'],
  floor: ['x', 'Rounded down'],
  exp: ['x', 'e to the power of x'],
  log: ['x', 'Natural logarithm'],
  sin: ['x', 'Sine'],
  cos: ['x', 'Cosine'],
  atan2: ['y, x', 'The angle of a direction'],
  deg: ['x', 'Radians as degrees'],
  wrap: ['x', 'An angle within ±π'],
  norm: ['vector', 'Length'],
  dot: ['a, b', 'Dot product'],
  roll: ['quaternion', 'Angle about x'],
  pitch: ['quaternion', 'Angle about y'],
  yaw: ['quaternion', 'Angle about z'],
  rate: ['x', 'Change per second'],
  smooth: ['x, seconds', 'Low-pass filter'],
  held: ['condition, seconds', 'True once it has held that long'],
  age: ['channel', 'Seconds since its latest frame'],
  time: ['channel', 'Seconds from the start to its latest frame'],
  first: ['x', 'The first value of the run'],
  last: ['x', 'The last value of the run'],
  min: ['x, other?', 'The least of the run, or of two'],
  max: ['x, other?', 'The greatest of the run, or of two'],
  mean: ['x', 'The mean of the run'],
  sum: ['x', 'The sum of the run'],
  rms: ['x', 'The root mean square of the run'],
  p95: ['x', 'The 95th percentile of the run'],
  count: ['x', 'How many samples have a value, or are true'],
  any: ['condition', 'Whether it ever holds'],
  all: ['condition', 'Whether it always holds'],
} as const satisfies Record<string, [parameters: string, about: string]>;

export type FunctionName = keyof typeof SIGNATURES;

export const isFunctionName = (name: string): name is FunctionName => Object.hasOwn(SIGNATURES, name);

export const usageOf = (name: FunctionName) => `${name}(${SIGNATURES[name][0]})`;
