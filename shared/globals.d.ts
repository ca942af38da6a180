// The only globals that `shared` may use beyond the language: Node, Electron and browsers all have them.
declare class TextDecoder {
  constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  decode(bytes: Uint8Array): string;
}
declare class TextEncoder {
  encode(text: string): Uint8Array<ArrayBuffer>;
}
declare class URL {
  static canParse(url: string): boolean;
  constructor(url: string);
  readonly href: string;
  readonly protocol: string;
  readonly host: string;
  readonly hostname: string;
  readonly username: string;
  readonly password: string;
  readonly search: string;
  readonly pathname: string;
}
declare class URLSearchParams {
  constructor(query: string | Record<string, string>);
  getAll(name: string): string[];
  toString(): string;
}
declare function atob(base64: string): string;
