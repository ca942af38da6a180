// Whether what is sent to an address can be read on its way there.

/** `URL` has already turned every other spelling of an IPv4 address into this one. */
export const isLoopback = ({ hostname }: URL) => /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);

/** It goes to another machine, unencrypted. Text that is no address goes nowhere. */
export function isCleartext(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const url = new URL(address);
  return ['ws:', 'http:'].includes(url.protocol) && !isLoopback(url);
}
