import { findChannel } from '#shared/awp/manifest.ts';
import { isJsonModality } from '#shared/awp/modalities.ts';
import { toPointer, valueAt } from '#shared/json.ts';
import type { Fold } from '#shared/model/fold.ts';
import { channelOfTopic } from '#shared/model/topics.ts';
import { numberPaths } from '#shared/number-paths.ts';
import { tryDecodeJson } from '#shared/payloads/json.ts';
import type { RecordOf } from '#shared/records.ts';
import { Signal } from './signal.ts';

/** A larger payload is a document, such as a scene graph, and comes seldom enough to be read when it is plotted. */
const LARGEST_PAYLOAD_BYTES = 4096;
const MAX_SIGNALS_PER_CHANNEL = 64;
const MAX_SIGNALS = 512;

/** Summarizes frames as they are folded, for the numbers in each JSON channel's first payload. */
export class SignalSummaries {
  private readonly byTopic = new Map<string, Signal[]>();
  private count = 0;

  add(topic: string, { timeNs, frame }: RecordOf<'frame'>, fold: Fold): void {
    const signals = this.byTopic.get(topic) ?? this.choose(topic, frame.payload, fold);
    if (signals.length === 0) return;
    const json = tryDecodeJson(frame.payload);
    const plotNs = fold.sessions.at()?.clock.plotNs(timeNs, frame.ts_mono_ns) ?? timeNs;
    for (const signal of signals) signal.add(plotNs, valueAt(json, signal.keys));
  }

  find(topic: string, path: string): Signal | undefined {
    return this.byTopic.get(topic)?.find(({ keys }) => toPointer(keys) === path);
  }

  private choose(topic: string, payload: Uint8Array, fold: Fold): Signal[] {
    const manifest = fold.manifests.at()?.manifest;
    const modality = (manifest && findChannel(manifest, channelOfTopic(topic) ?? '')?.modality) ?? '';
    const isSummarized = isJsonModality(modality) && payload.length <= LARGEST_PAYLOAD_BYTES;
    const signals = numberPaths(isSummarized ? tryDecodeJson(payload) : undefined)
      .slice(0, Math.min(MAX_SIGNALS_PER_CHANNEL, MAX_SIGNALS - this.count))
      .map((keys) => new Signal(keys, 0));
    this.count += signals.length;
    this.byTopic.set(topic, signals);
    return signals;
  }
}
