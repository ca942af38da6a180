/** Both ends are included. */
export interface TimeRange {
  fromNs: number;
  toNs: number;
}
