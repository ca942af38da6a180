// Theme colours for what CSS cannot style: canvases and WebGL.
import { useSyncExternalStore } from 'react';

const SERIES_COLOR_COUNT = 8;
export const seriesToken = (index: number) => `series-${(index % SERIES_COLOR_COUNT) + 1}`;

const DARK = '(prefers-color-scheme: dark)';
const systemDark = matchMedia(DARK);
/** Chromium tells a list of no change that has already been read from it, so this one is never read. */
const systemChanges = matchMedia(DARK);
const scheme = () => {
  const { theme = 'system' } = document.documentElement.dataset;
  return theme === 'dark' || (theme === 'system' && systemDark.matches) ? 'dark' : 'light';
};

function subscribe(onChange: () => void): () => void {
  const observer = new MutationObserver(onChange);
  observer.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  systemChanges.addEventListener('change', onChange);
  return () => {
    observer.disconnect();
    systemChanges.removeEventListener('change', onChange);
  };
}

/** Re-renders when the theme changes, after which `tokenColor` gives other values. */
export const useColorScheme = () => useSyncExternalStore(subscribe, scheme);

const resolved = new Map<string, string>();

/** The present value of a theme token, such as `accent`, as `rgb(…)`. */
export function tokenColor(token: string): string {
  const key = `${scheme()}/${token}`;
  let color = resolved.get(key);
  if (color === undefined) {
    const probe = document.body.appendChild(document.createElement('span'));
    probe.style.color = `var(--${token})`;
    resolved.set(key, (color = getComputedStyle(probe).color));
    probe.remove();
  }
  return color;
}

/** x, y and z in the usual order of hues, with pink for x since red is for faults. */
export const AXIS_TOKENS = ['series-6', 'series-3', 'series-1'];
