// What a kind of layer tells the 3D view. Each has a line in layers/registry.ts.
import type { ComponentType, ReactNode } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { LayoutKey } from '#shared/codecs/codec.ts';
import type { RobotBinding } from '#shared/data/robot-binding.ts';
import type { Robot } from '../../../sdk/robots.ts';
import type { PanelProps } from '../../../sdk/panel.ts';
import type { ViewSettings } from './settings.ts';
import type { TrailField } from './trail-fields.ts';

export interface WorldContents {
  robots: Robot[];
  /** The robots' bindings as they are kept. */
  bindings: RobotBinding[];
  /** With the user's layout keys laid over their schemas. */
  channels: Channel[];
  trails: TrailField[];
  /** False for another program's file, which has no action or envelope. */
  hasAwp: boolean;
}

/** A row of the Layers menu. */
export interface LayerSpec {
  /** Names the layer in saved layouts. */
  key: string;
  title: string;
  isOnByDefault: boolean;
  /** Mounted only while the layer is on. A row without it switches a part of another layer. */
  render?: (settings: ViewSettings, isOn: (key: string) => boolean) => ReactNode;
  channel?: Channel;
  /** It draws the channel's frames, so it needs a subscription and can be stale. */
  drawsFrames?: boolean;
  /** The keys that place the channel in space, which AWP leaves open. */
  layoutKeys?: (frames: string[]) => LayoutKey[];
  /** The frame that its data names. */
  frame?: string;
  /** It has a place in space by itself, with no channel. */
  isSpatial?: boolean;
  /** Left out while the view is simplified. */
  isHeavy?: boolean;
  colorToken?: string;
  /** What its row says of it. */
  detail?: ReactNode;
}

export interface LayerEntry extends LayerSpec {
  kind: LayerKind;
  isOn: boolean;
}

export interface LayerMenuProps extends Pick<PanelProps, 'setParams'> {
  layers: LayerEntry[];
  settings: ViewSettings;
}

export interface LayerKind {
  /** Its heading in the Layers menu. */
  group: string;
  list(world: WorldContents): LayerSpec[];
  /** Shown under the rows of its group. */
  Options?: ComponentType<LayerMenuProps>;
  /** Its options are of use while it has no layer. */
  isAlwaysListed?: true;
}

/** A kind with one layer, which every world has. */
export const guide = (key: string, title: string, view: ReactNode, { needsAwp = false } = {}): LayerKind => ({
  group: 'Guides',
  list: ({ hasAwp }) =>
    needsAwp && !hasAwp ? [] : [{ key, title, isOnByDefault: true, render: () => view }],
});

export const frameNamedBy = ({ frame }: Record<string, unknown>) =>
  typeof frame === 'string' ? frame : undefined;

export const frameKey = (frames: string[]): LayoutKey => ({ key: 'frame', label: 'Frame', options: frames });

export const cameraKeys = (frames: string[]): LayoutKey[] => [
  frameKey(frames),
  { key: 'fov_y_rad', label: 'Vertical field of view', unit: 'rad' },
  { key: 'camera_axes', label: 'Camera axes', options: ['x-forward', 'z-forward'] },
];
