import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isScreenTree, SCREENSHOT } from '#shared/screen/profile.ts';
import { specsOf, split, tabs, type LayoutNode } from './layout.ts';

const SIDE_PX = 340;

/** The screen gets the room, with the film strip under it and its tree beside it. */
export const screenLayout =
  ({ takesInput, below, right }: { takesInput: boolean; below: string[]; right: string[] }) =>
  (channels: Channel[], widthPx: number): LayoutNode => {
    const screen = takesInput
      ? { kind: 'screen-control' }
      : { kind: 'image', params: { channel: SCREENSHOT } };
    const trees = channels
      .filter(isScreenTree)
      .map(({ id }) => ({ kind: 'screen-tree', params: { channel: id } }));
    const belowShare = takesInput ? 26 : 34;
    return {
      share: 1,
      children: [
        ...split(widthPx - SIDE_PX, [
          ...tabs(100 - belowShare, [screen]),
          ...tabs(belowShare, specsOf(['film-strip', ...below])),
        ]),
        ...split(SIDE_PX, [...tabs(48, [...trees, { kind: 'explorer' }]), ...tabs(52, specsOf(right))]),
      ],
    };
  };
