/** Colour ramps as evenly spaced stops. Each is lighter towards its end, so it also reads without colour. */
const STOPS = {
  dusk: ['#2a1a66', '#3450b5', '#1f97b8', '#4fcf94', '#f4ee6b'],
  ember: ['#12082b', '#6a1b7a', '#cc4a5c', '#f7a23f', '#fdf6c3'],
  grey: ['#000000', '#ffffff'],
};

export type ColorMap = keyof typeof STOPS;
export const COLOR_MAPS = Object.keys(STOPS) as ColorMap[];

export const cssGradient = (map: ColorMap) => `linear-gradient(to right, ${STOPS[map].join(', ')})`;

/** 256 RGBA entries. */
export function colorTable(map: ColorMap): Uint8Array<ArrayBuffer> {
  const stops = STOPS[map];
  const component = (stop: number, index: number) =>
    parseInt(`${stops[Math.min(stop, stops.length - 1)] ?? ''}ff`.slice(1 + index * 2, 3 + index * 2), 16);
  return Uint8Array.from({ length: 256 * 4 }, (_, at) => {
    const position = ((at >> 2) / 255) * (stops.length - 1);
    const [stop, blend] = [Math.floor(position), position % 1];
    return Math.round(component(stop, at & 3) * (1 - blend) + component(stop + 1, at & 3) * blend);
  });
}
