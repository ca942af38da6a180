/** A name may come from a world, so it is reduced to harmless characters. */
export const harmlessName = (name: string) => name.replace(/[^\p{L}\p{N}_.-]+/gu, '-').replace(/^\.+/, '');

/** Offers a file to the user. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), {
    href,
    download: harmlessName(name),
  }).click();
  // The download reads the blob after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves with nothing if the user cancels. */
export function chooseFiles(options: { accept?: string; multiple?: boolean }): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), { type: 'file', ...options });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}
