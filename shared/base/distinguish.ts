/** A name for each item. Those that share one get the first of their `qualifiers` that tells them apart, or a number. */
export function distinguish(items: { name: string; qualifiers: (string | undefined)[] }[]): string[] {
  return items.map((item) => {
    const twins = items.filter(({ name }) => name === item.name);
    if (twins.length === 1) return item.name;
    const own = item.qualifiers.find(
      (text, at) => text && twins.every((twin) => twin === item || twin.qualifiers[at] !== text),
    );
    return `${item.name} · ${own ?? twins.indexOf(item) + 1}`;
  });
}

/** What may tell the address of one world from that of another, the shorter first. */
export function addressQualifiers(url: string): string[] {
  if (!URL.canParse(url)) return [url];
  const { host, pathname, search } = new URL(url);
  return [host, host + pathname + search];
}
