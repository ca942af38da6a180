/** Reads a header bit by bit, the highest first. It throws at the end, which bounds every loop over a count in it. */
export class BitReader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  flag(): boolean {
    const byte = this.#bytes[this.#at >> 3];
    if (byte === undefined) throw new Error('A header of the video is cut short.');
    return ((byte >> (7 - (this.#at++ & 7))) & 1) === 1;
  }

  bits(count: number): number {
    let value = 0;
    for (let bit = 0; bit < count; bit++) value = 2 * value + Number(this.flag());
    return value;
  }

  skip(count: number): void {
    this.#at += count;
  }

  /** An unsigned Exp-Golomb number. */
  golomb(): number {
    let zeros = 0;
    while (!this.flag()) if (++zeros > 32) throw new Error('A header of the video is malformed.');
    return 2 ** zeros - 1 + this.bits(zeros);
  }

  signedGolomb(): number {
    const code = this.golomb();
    return code % 2 === 1 ? (code + 1) / 2 : -code / 2;
  }

  /** Passes over Exp-Golomb numbers, signed or not. */
  skipGolombs(count: number): void {
    for (let each = 0; each < count; each++) this.golomb();
  }
}
