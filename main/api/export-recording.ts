import { exportSource } from '../analysis/exports/export-source.ts';
import type { Recording } from '../analysis/recording.ts';
import { clipOf, Markers } from '../library/markers.ts';
import { studioHome } from '../system/home.ts';
import type { ExportOptions } from './types/index.ts';

export type ExportTerms = Omit<ExportOptions, 'format' | 'signal'> & { format: string };

/** Exports a file with the markers that the user has put on it. Returns notes on what was left out. */
export async function exportRecording(
  recording: Recording,
  {
    format,
    out,
    from_s = 0,
    to_s = Infinity,
    session,
    channel,
    signals = {},
    reasoning,
    assertions,
    force,
  }: ExportTerms,
  signal: AbortSignal,
  onProgress: (share: number) => void = () => undefined,
): Promise<string[]> {
  const { source, evidenceId, path } = recording;
  const clip = clipOf(source.store.header, source.endNs, path);
  const markers = await new Markers(studioHome(), evidenceId, clip).list();
  const range = { fromNs: Math.round(from_s * 1e9), toNs: Math.round(to_s * 1e9) };
  const named = Object.entries(signals).map(([name, expression]) => ({ name, expression }));
  const request = {
    format,
    path: out,
    range,
    session,
    channel,
    signals: named,
    reasoning,
    assertions,
    mayReplace: force,
  };
  return exportSource(recording.subject(markers), request, signal, onProgress);
}
