import { Quaternion, Vector3 } from 'three';
import type { Cursor, FrameView } from '#shared/api/queries.ts';
import type { Transform } from '#shared/awp/schemas/common.ts';
import { formatCount } from '#shared/base/format.ts';
import type { FrameInParent } from '#shared/codecs/kinds/transforms.ts';
import { readTransforms } from '#shared/codecs/transforms.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { SessionFacts } from '#shared/model/moment.ts';
import type { Edge } from './placed-frames.ts';

const KEPT_SAMPLES = 128;
/** How far back a seek looks for a dynamic frame that the recent messages leave out. */
const SEARCHED_MESSAGES = 4096;
const MAX_FRAMES = 4096;

interface Sample extends FrameInParent {
  ts_mono_ns: number;
}

type Session = Pick<SessionFacts, 'id' | 'frameTree'>;
type Fetch = (args: { afterNs: number; limit: number }, cursor: Cursor) => Promise<FrameView[]>;

/** The recent samples of each frame in `awp.tf`, up to a cursor that may move either way. */
export class TransformHistory {
  readonly #fetch: Fetch;
  readonly #samples = new Map<string, Sample[]>();
  #session?: Session;
  #newest?: FrameView;
  #fault?: string;

  constructor(fetch: Fetch) {
    this.#fetch = fetch;
  }

  get newest(): FrameView | undefined {
    return this.#newest;
  }

  /** What is wrong with the newest message. */
  get fault(): string | undefined {
    return this.#fault;
  }

  async moveTo(session: Session | undefined, cursor: Cursor): Promise<void> {
    const isBack = cursor !== 'live' && cursor < (this.#newest?.timeNs ?? 0);
    if (isBack || session?.id !== this.#session?.id) this.#clear();
    this.#session = session;

    const afterNs = this.#newest?.timeNs ?? -1;
    const recent = await this.#fetch({ afterNs, limit: KEPT_SAMPLES }, cursor);
    this.#add(recent);
    const isLacking = session?.frameTree?.frames.some(({ id, dynamic }) => dynamic && !this.#samples.has(id));
    if (!isLacking || recent.length < KEPT_SAMPLES) return;
    const more = await this.#fetch({ afterNs: -1, limit: SEARCHED_MESSAGES }, cursor);
    this.#clear();
    this.#add(more);
  }

  /** The declared tree with the moving frames as they were at a capture time, by default the newest. */
  edgesAt(ts_mono_ns = Infinity): Map<string, Edge> {
    const declared = this.#session?.frameTree?.frames ?? [];
    const edges = new Map<string, Edge>(declared.map((frame) => [frame.id, frame]));
    for (const [frame, samples] of this.#samples) {
      const index = samples.findLastIndex((sample) => sample.ts_mono_ns <= ts_mono_ns);
      const before = samples[Math.max(0, index)];
      const after = samples[index + 1];
      if (before) edges.set(frame, { parent: before.parent, transform: between(before, after, ts_mono_ns) });
    }
    return edges;
  }

  #clear(): void {
    this.#samples.clear();
    this.#newest = this.#fault = undefined;
  }

  #add(views: FrameView[]): void {
    for (const view of views) {
      if (view.sessionId !== this.#session?.id || view.timeNs <= (this.#newest?.timeNs ?? -1)) continue;
      this.#newest = view;
      try {
        const { transforms, skipped } = readTransforms(view.frame.payload);
        for (const transform of transforms) this.#keep({ ...transform, ts_mono_ns: view.ts_mono_ns });
        this.#fault = skipped > 0 ? `${formatCount(skipped, 'transform')} could not be read.` : undefined;
        if (this.#samples.size >= MAX_FRAMES) this.#fault = `Only the first ${MAX_FRAMES} frames are kept.`;
      } catch (error) {
        this.#fault = messageOf(error);
      }
    }
  }

  #keep(sample: Sample): void {
    const samples = this.#samples.get(sample.frame) ?? [];
    if (samples.length === 0 && this.#samples.size >= MAX_FRAMES) return;
    // In lockstep the clock can stand still or be set back; what came later then stands.
    while ((samples.at(-1)?.ts_mono_ns ?? -1) >= sample.ts_mono_ns) samples.pop();
    if (samples.push(sample) > KEPT_SAMPLES) samples.shift();
    this.#samples.set(sample.frame, samples);
  }
}

function between(before: Sample, after: Sample | undefined, ts_mono_ns: number): Transform {
  if (after === before || after?.parent !== before.parent) return { p_m: before.p_m, q: before.q };
  const share = (ts_mono_ns - before.ts_mono_ns) / (after.ts_mono_ns - before.ts_mono_ns);
  const rotationOf = ({ q }: Sample) => new Quaternion(...q).normalize();
  const { x, y, z, w } = rotationOf(before).slerp(rotationOf(after), share);
  return {
    p_m: new Vector3(...before.p_m).lerp(new Vector3(...after.p_m), share).toArray(),
    q: [x, y, z, w],
  };
}
