// The registered features. The shell, and a feature that shows another's views, know them only through this.
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { Feature, SlotName } from './feature.ts';
import type { PanelKind } from './panel.ts';
import { useStudio } from './studio.ts';

let registered: readonly Feature[] = [];
let panels = new Map<string, PanelKind>();

/** Called once, before the first render. */
export function registerFeatures(all: readonly Feature[]): void {
  registered = all;
  panels = new Map(all.flatMap((feature) => Object.entries(feature.panels ?? {})));
}

export const features = () => registered;

export const panelKinds = () => [...panels];

export const panelKind = (kind: string) => panels.get(kind);

/** The kinds of panel that can show a channel, best first. */
export const viewersOf = (channel: Channel) =>
  panelKinds().flatMap(([kind, { title, home, views }]) => (views?.(channel) ? [{ kind, title, home }] : []));

export function Slot({ name }: { name: SlotName }) {
  const engine = useStudio((studio) => studio.engine);
  return engine && registered.map(({ [name]: View }, index) => View && <View key={index} engine={engine} />);
}
