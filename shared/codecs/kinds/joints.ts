/** In radians or metres, as the joint turns or slides. */
export interface Joint {
  name: string;
  position?: number;
  velocity?: number;
  effort?: number;
}
