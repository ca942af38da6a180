// One gesture does one thing. The second half of a double click, or a held Enter, would do it again, or would
// press whatever has taken the first button's place.

/** Controls that are meant to be pressed again and again. Any other says so with `data-repeats`. */
const REPEATABLE = '[data-repeats], [aria-pressed], [aria-expanded], summary, input';
const STOP = 'button.stop:not([type="submit"])';

/** A label passes its click on to its field, so the two are one control. */
const repeatableAt = ({ target }: Event) =>
  target instanceof Element ? (target.closest('label') ?? target.closest(REPEATABLE)) : null;

const isWithin = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function pressOnce(page: Window): void {
  let first: Element | null = null;
  page.addEventListener(
    'click',
    (event) => {
      if (event.detail <= 1) first = repeatableAt(event);
      // Someone who goes on clicking a stop means it.
      else if (event.detail > 2 && isWithin(event, STOP)) return;
      else if (!first || first !== repeatableAt(event)) swallow(event);
    },
    true,
  );
  page.addEventListener(
    'keydown',
    (event) => {
      if (event.key !== 'Enter' || !event.repeat) return;
      const isPlain = !event.ctrlKey && !event.metaKey;
      if (!isPlain || !isWithin(event, '[data-repeats], textarea, [contenteditable="true"]')) swallow(event);
    },
    true,
  );
}
