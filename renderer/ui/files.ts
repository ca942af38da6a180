/** Offers a file to the user. The name may come from a world, so it is reduced to harmless characters. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), {
    href,
    download: name.replace(/[^\p{L}\p{N}_.-]+/gu, '-').replace(/^\.+/, ''),
  }).click();
  // The download reads the blob after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves with nothing if the user cancels. */
export function chooseFile(accept: string): Promise<File | undefined> {
  const input = Object.assign(document.createElement('input'), { type: 'file', accept });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve(input.files?.[0]);
    input.click();
  });
}
