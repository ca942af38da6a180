import type { PlacedLabel } from './label-layout.ts';

/** Labels as page text over the canvas: sharp at any zoom, in the theme's font, and moved without React. */
export class LabelSheet {
  #element: HTMLElement | null = null;
  #shown = new Map<string, HTMLElement>();

  mount(element: HTMLElement | null): void {
    this.#element = element;
    this.#shown.clear();
  }

  show(labels: PlacedLabel[]): void {
    const before = this.#shown;
    this.#shown = new Map();
    for (const label of labels) {
      const key = JSON.stringify([label.id, label.text, label.note, label.tone, label.rank]);
      const element = before.get(key) ?? this.#create(label);
      element.style.translate = `calc(${Math.round(label.x)}px - 50%) calc(${Math.round(label.y)}px - 100%)`;
      before.delete(key);
      this.#shown.set(key, element);
    }
    for (const element of before.values()) element.remove();
  }

  #create({ text, note, tone = 'muted', rank }: PlacedLabel): HTMLElement {
    const element = Object.assign(document.createElement('span'), { className: 'scene-label' });
    Object.assign(element.dataset, { tone, rank });
    element.append(text);
    if (note) element.append(' ', Object.assign(document.createElement('small'), { textContent: note }));
    this.#element?.append(element);
    return element;
  }
}
