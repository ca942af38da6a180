/** A ref for what takes the place of the element that had the focus, which would otherwise be nowhere. */
export function catchFocus(element: HTMLElement | null): void {
  if (document.activeElement === document.body) element?.focus({ preventScroll: true });
}
