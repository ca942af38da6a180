// What makes a world a screen (AWP-GUI-001, AWP-GUI-002), and the conventions that fill the profile's gaps.
import { findChannel } from '../awp/manifest.ts';
import type { Channel, WorldManifest } from '../awp/schemas/manifest.ts';
import { isObject, numberAt, textAt, valueAt } from '../base/json.ts';
import type { LayoutKey } from '../codecs/codec.ts';
import { hasKind } from '../codecs/registry.ts';

export const SCREENSHOT = 'screenshot';
const TREES = ['a11y_tree', 'dom'];
export const SCREEN_ACTIONS = ['pointer_move', 'pointer_click', 'key_input', 'scroll', 'navigate'];

export const isScreenTree = (channel: Channel) => TREES.includes(channel.id) && hasKind(channel, 'values');

/** A world with a screenshot and any action of the profile is shown as a screen. */
export const isScreenWorld = (manifest: WorldManifest | undefined): boolean =>
  manifest !== undefined &&
  hasKind(findChannel(manifest, SCREENSHOT), 'picture') &&
  manifest.action_schemas.some(({ type }) => SCREEN_ACTIONS.includes(type));

/** Of those that `isOffered`, the accessibility tree if there is one, since it names things as a person would. */
export const treeChannelOf = (manifest: WorldManifest | undefined, isOffered: (id: string) => boolean) =>
  TREES.filter(isOffered)
    .map((id) => manifest && findChannel(manifest, id))
    .find((channel) => channel && isScreenTree(channel));

export const DEVICE_SCALE: LayoutKey = { key: 'device_scale', label: 'Device scale' };

export interface Size {
  width: number;
  height: number;
}

/** The size of the viewport, whose pixels actions and boxes are in. A screenshot may have more pixels, or fewer. */
export function viewportOf({ schema }: Channel, { width, height }: Size): Size {
  const viewportWidth = numberAt(schema, 'viewport', 'width') ?? numberAt(schema, 'viewport_width_px');
  const scale =
    [
      numberAt(schema, DEVICE_SCALE.key),
      viewportWidth && width / viewportWidth,
      numberAt(schema, 'device_scale_factor'),
      numberAt(schema, 'device_pixel_ratio'),
    ].find((each) => each !== undefined && each > 0 && each < Infinity) ?? 1;
  return { width: width / scale, height: height / scale };
}

/** The params that a manifest marks as secrets, with `format: "password"`. The manifest may be unchecked. */
export function secretParamsOf(manifest: unknown): { type: string; param: string }[] {
  const types = valueAt(manifest, ['action_schemas']);
  return (Array.isArray(types) ? types : []).flatMap((declared: unknown) => {
    const [type, params] = [textAt(declared, 'type'), valueAt(declared, ['params_schema', 'properties'])];
    if (type === undefined || !isObject(params)) return [];
    return Object.keys(params)
      .filter((param) => textAt(params, param, 'format') === 'password')
      .map((param) => ({ type, param }));
  });
}
