export interface LabelPart {
  text: string;
  /** Without it, the label could be taken for another. */
  isTelling: boolean;
}

const wordsOf = (label: string) => label.match(/\[\d+\]|[^\p{L}\p{N}[]?[\p{L}\p{N}]+|./gsu) ?? [];

/** Cuts each label into the parts that tell it from the others, and those that can go where there is no room. */
export function tellingParts(labels: string[]): LabelPart[][] {
  const all = labels.map(wordsOf);
  return all.map((words) => {
    const telling = new Set(
      all.map((other) => {
        const differs = words.findIndex((word, at) => word !== other[at]);
        return differs < 0 && other.length > words.length ? words.length - 1 : differs;
      }),
    );
    return words.reduce<LabelPart[]>((parts, text, at) => {
      const [last, isTelling] = [parts.at(-1), telling.has(at)];
      if (last?.isTelling === isTelling) last.text += text;
      else parts.push({ text, isTelling });
      return parts;
    }, []);
  });
}
