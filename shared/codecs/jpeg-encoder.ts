// A baseline JPEG encoder (ITU-T T.81) with 4:2:0 chroma. jpeg-js, the only widely used one in pure JavaScript,
// rebuilds its tables on every call: it takes about 50 ms for even a small picture, which is most of a camera period.

const BLOCK = 8;
const END_OF_BLOCK = 0x00;
const SIXTEEN_ZEROS = 0xf0;

const JFIF = [0x4a, 0x46, 0x49, 0x46, 0];

const range = (length: number) => Array.from({ length }, (_, index) => index);
const u16 = (value: number) => [value >> 8, value & 0xff];
const segment = (marker: number, body: number[]) => [0xff, marker, ...u16(body.length + 2), ...body];
const diagonal = (index: number) => (index % BLOCK) + Math.floor(index / BLOCK);

const ZIGZAG = Uint8Array.from(range(64)).sort(
  (a, b) => diagonal(a) - diagonal(b) || (diagonal(a) % 2 ? a - b : b - a),
);
const QUANTA = [...ZIGZAG].map((index) => Math.round(3 + 1.1 * diagonal(index)));
/** Quantizes, and undoes the gain that the fast transform leaves on each frequency. */
const SCALES = Float64Array.from(ZIGZAG, (index, order) => {
  const gain = (frequency: number) => (frequency ? Math.SQRT2 * Math.cos((frequency * Math.PI) / 16) : 1);
  return 1 / (BLOCK * gain(index % BLOCK) * gain(Math.floor(index / BLOCK)) * (QUANTA[order] ?? 1));
});

/** `counts[n]` symbols get codes of n + 1 bits, in the order given. Each entry is a code above its length. */
function huffmanTable(id: number, counts: number[], symbols: number[]) {
  const entries = new Uint32Array(256);
  let [code, next] = [0, 0];
  counts.forEach((count, index) => {
    for (const symbol of symbols.slice(next, (next += count))) entries[symbol] = (code++ << 8) | (index + 1);
    code <<= 1;
  });
  return { entries, segment: segment(0xc4, [id, ...counts, ...symbols]) };
}

const DC = huffmanTable(0x00, [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], range(12));
/** An AC symbol is a run of zeros and the size of the value after it. Short runs and small values are common. */
const rarity = (symbol: number) => (symbol & 15 || 1.5) * (1 + Math.log2(1 + (symbol >> 4)) * 1.6);
const AC = huffmanTable(
  0x10,
  [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125],
  range(256)
    .filter(
      (symbol) =>
        ((symbol & 15) > 0 && (symbol & 15) <= 10) || symbol === END_OF_BLOCK || symbol === SIXTEEN_ZEROS,
    )
    .sort((a, b) => rarity(a) - rarity(b)),
);

/** The eight-point DCT of Arai, Agui and Nakajima, in place, on every `stride`th value from `at`. */
function transform(block: Float64Array, at: number, stride: number): void {
  const x0 = block[at] ?? 0;
  const x1 = block[at + stride] ?? 0;
  const x2 = block[at + 2 * stride] ?? 0;
  const x3 = block[at + 3 * stride] ?? 0;
  const x4 = block[at + 4 * stride] ?? 0;
  const x5 = block[at + 5 * stride] ?? 0;
  const x6 = block[at + 6 * stride] ?? 0;
  const x7 = block[at + 7 * stride] ?? 0;

  const outer = x0 + x7 - x3 - x4;
  const turned = (outer + x1 + x6 - x2 - x5) * Math.SQRT1_2;
  block[at] = x0 + x7 + x3 + x4 + (x1 + x6 + x2 + x5);
  block[at + 4 * stride] = x0 + x7 + x3 + x4 - (x1 + x6 + x2 + x5);
  block[at + 2 * stride] = outer + turned;
  block[at + 6 * stride] = outer - turned;

  const low = x3 - x4 + x2 - x5;
  const middle = (x2 - x5 + x1 - x6) * Math.SQRT1_2;
  const high = x1 - x6 + x0 - x7;
  const shared = (low - high) * 0.382683432;
  block[at + 5 * stride] = x0 - x7 - middle + (0.5411961 * low + shared);
  block[at + 3 * stride] = x0 - x7 - middle - (0.5411961 * low + shared);
  block[at + stride] = x0 - x7 + middle + (1.306562965 * high + shared);
  block[at + 7 * stride] = x0 - x7 + middle - (1.306562965 * high + shared);
}

/** Both are centred on zero, as the transform expects. */
const lumaAt = (rgb: Uint8Array, at: number) =>
  0.299 * (rgb[at] ?? 0) + 0.587 * (rgb[at + 1] ?? 0) + 0.114 * (rgb[at + 2] ?? 0) - 128;
const sumOfFour = (rgb: Uint8Array, at: number, nextRow: number) =>
  (rgb[at] ?? 0) + (rgb[at + 3] ?? 0) + (rgb[at + nextRow] ?? 0) + (rgb[at + nextRow + 3] ?? 0) - 4 * 128;

const inWholeBlocks = (length: number) => 2 * BLOCK * Math.ceil(length / (2 * BLOCK));

/** For pictures of one size. */
export class JpegEncoder {
  readonly #width: number;
  readonly #height: number;
  readonly #given: { width: number; height: number };
  readonly #headerBytes: number;
  readonly #output: Uint8Array;
  readonly #luma = new Float64Array(64);
  readonly #blue = new Float64Array(64);
  readonly #red = new Float64Array(64);
  #length = 0;
  #bits = 0;
  #bitCount = 0;

  constructor(width: number, height: number) {
    const header = [
      ...[0xff, 0xd8],
      ...segment(0xe0, [...JFIF, 1, 1, 0, ...u16(1), ...u16(1), 0, 0]),
      ...segment(0xdb, [0, ...QUANTA]),
      ...segment(0xc0, [8, ...u16(height), ...u16(width), 3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0]),
      ...DC.segment,
      ...AC.segment,
      ...segment(0xda, [3, 1, 0, 2, 0, 3, 0, 0, 63, 0]),
    ];
    this.#given = { width, height };
    this.#width = inWholeBlocks(width);
    this.#height = inWholeBlocks(height);
    this.#headerBytes = header.length;
    // At worst a coefficient takes 26 bits, and every byte is escaped.
    this.#output = new Uint8Array(header.length + 10 * this.#width * this.#height);
    this.#output.set(header);
  }

  encode(picture: Uint8Array): Uint8Array {
    const rgb = this.#padded(picture);
    [this.#length, this.#bits, this.#bitCount] = [this.#headerBytes, 0, 0];
    let [luma, blue, red] = [0, 0, 0];
    for (let top = 0; top < this.#height; top += 2 * BLOCK) {
      for (let left = 0; left < this.#width; left += 2 * BLOCK) {
        for (let quarter = 0; quarter < 4; quarter++) {
          this.#readQuarter(rgb, top * this.#width + left, (quarter & 1) * BLOCK, (quarter >> 1) * BLOCK);
          luma = this.#writeBlock(this.#luma, luma);
        }
        blue = this.#writeBlock(this.#blue, blue);
        red = this.#writeBlock(this.#red, red);
      }
    }
    this.#writeBits(0x7f, 7);
    this.#output.set([0xff, 0xd9], this.#length);
    return this.#output.slice(0, this.#length + 2);
  }

  /** Repeats the last column and row, since any other filling would show as ringing at the edges. */
  #padded(rgb: Uint8Array): Uint8Array {
    const { width, height } = this.#given;
    if (width === this.#width && height === this.#height) return rgb;
    const padded = new Uint8Array(3 * this.#width * this.#height);
    for (let row = 0; row < this.#height; row++) {
      const [from, to] = [3 * width * Math.min(row, height - 1), 3 * this.#width * row];
      padded.set(rgb.subarray(from, from + 3 * width), to);
      for (let at = to + 3 * width; at < to + 3 * this.#width; at++) padded[at] = padded[at - 3] ?? 0;
    }
    return padded;
  }

  #readQuarter(rgb: Uint8Array, corner: number, left: number, top: number): void {
    const nextRow = 3 * this.#width;
    for (let row = 0; row < BLOCK; row += 2) {
      let at = 3 * (corner + (top + row) * this.#width + left);
      for (let column = 0; column < BLOCK; column += 2, at += 6) {
        const cell = row * BLOCK + column;
        const luma =
          (this.#luma[cell] = lumaAt(rgb, at)) +
          (this.#luma[cell + 1] = lumaAt(rgb, at + 3)) +
          (this.#luma[cell + BLOCK] = lumaAt(rgb, at + nextRow)) +
          (this.#luma[cell + BLOCK + 1] = lumaAt(rgb, at + nextRow + 3));
        const shared = ((top + row) >> 1) * BLOCK + ((left + column) >> 1);
        this.#blue[shared] = (sumOfFour(rgb, at + 2, nextRow) - luma) * (0.25 / 1.772);
        this.#red[shared] = (sumOfFour(rgb, at, nextRow) - luma) * (0.25 / 1.402);
      }
    }
  }

  /** Returns the block's mean, which the next block of its component is coded against. */
  #writeBlock(block: Float64Array, previousMean: number): number {
    for (let row = 0; row < BLOCK; row++) transform(block, row * BLOCK, 1);
    for (let column = 0; column < BLOCK; column++) transform(block, column, BLOCK);
    const mean = Math.round((block[0] ?? 0) * (SCALES[0] ?? 0)) | 0;
    this.#writeValue(DC.entries, 0, mean - previousMean);
    let zeros = 0;
    for (let order = 1; order < 64; order++) {
      const value = (block[ZIGZAG[order] ?? 0] ?? 0) * (SCALES[order] ?? 0);
      if (Math.abs(value) <= 0.5) {
        zeros++;
        continue;
      }
      for (; zeros > 15; zeros -= 16) this.#writeValue(AC.entries, 15, 0);
      this.#writeValue(AC.entries, zeros, Math.round(value) | 0);
      zeros = 0;
    }
    if (zeros > 0) this.#writeValue(AC.entries, 0, 0);
    return mean;
  }

  #writeValue(table: Uint32Array, zeros: number, value: number): void {
    const size = 32 - Math.clz32(Math.abs(value));
    const entry = table[(zeros << 4) | size] ?? 0;
    this.#writeBits(entry >> 8, entry & 0xff);
    this.#writeBits(value < 0 ? value + (1 << size) - 1 : value, size);
  }

  #writeBits(bits: number, count: number): void {
    this.#bits = ((this.#bits & 0xff) << count) | bits;
    for (this.#bitCount += count; this.#bitCount >= 8; this.#bitCount -= 8) {
      const byte = (this.#bits >> (this.#bitCount - 8)) & 0xff;
      this.#output[this.#length++] = byte;
      if (byte === 0xff) this.#output[this.#length++] = 0;
    }
  }
}
