import { isObject } from '#shared/base/json.ts';
import type { PanelParams } from '../../../sdk/panel.ts';

export const POINT_SIZES_PX = [1, 2, 3, 5];
export const TRAIL_SPANS_S = [5, 20, 60, 300];

export interface ViewSettings {
  /** The layers that the user has switched, by key. The rest are as their default. */
  layers: Record<string, unknown>;
  /** `own` is a cloud's colours or intensities, and its height where it has neither. */
  colorBy: 'own' | 'height' | 'distance';
  pointPx: number;
  trailS: number;
  isTopView: boolean;
  followedFrame?: string;
  fixedFrame?: string;
}

const name = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** A saved layout may come from another release or be edited by hand, so what is not understood is a default. */
export const readSettings = (params: PanelParams): ViewSettings => ({
  layers: isObject(params.layers) ? params.layers : {},
  colorBy: params.colorBy === 'distance' || params.colorBy === 'height' ? params.colorBy : 'own',
  pointPx: POINT_SIZES_PX.find((size) => size === params.pointPx) ?? 2,
  trailS: TRAIL_SPANS_S.find((span) => span === params.trailS) ?? 20,
  isTopView: params.isTopView === true,
  followedFrame: name(params.followedFrame),
  fixedFrame: name(params.fixedFrame),
});

export function isLayerOn(
  { key, isOnByDefault }: { key: string; isOnByDefault: boolean },
  switched: ViewSettings['layers'],
): boolean {
  const choice = switched[key];
  return typeof choice === 'boolean' ? choice : isOnByDefault;
}
