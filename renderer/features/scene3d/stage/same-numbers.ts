/** A world repeats itself while nothing moves, and a repeat is not worth a draw. */
export const isSameNumbers = (a: Uint8Array | Float64Array | undefined, b: typeof a): boolean =>
  a?.length === b?.length && (a?.every((value, index) => value === b?.[index]) ?? true);
