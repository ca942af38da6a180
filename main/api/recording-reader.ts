// The thread behind one `openRecording`. Whatever it returns is copied to the program.
import { setImmediate } from 'node:timers/promises';
import type { FrameView } from '#shared/api/queries.ts';
import { declined } from '#shared/base/problem.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { channelNames, describeFile, summarizeAction } from '../analysis/file-summary.ts';
import { reportFinding } from '../analysis/finding-report.ts';
import { latestFrame, viewFrame } from '../analysis/queries/frames.ts';
import { findSession, refuseOverlap } from '../analysis/queries/one-session.ts';
import { videoAt } from '../analysis/queries/video.ts';
import { findExport } from '../analysis/exports/registry.ts';
import { agentVersionOf, openingSeedOf } from '../analysis/queries/episodes.ts';
import { OpenedRecording } from '../analysis/opened-recording.ts';
import { reportComparison } from '../analysis/comparison-report.ts';
import { compareRuns } from '../analysis/queries/compare-runs.ts';
import { withRecording, type Recording } from '../analysis/recording.ts';
import { requireAwp } from '../recording/not-ours.ts';
import type { Source } from '../recording/source.ts';
import { startTimeSlice } from '../system/time-slice.ts';
import { decodeFrame, type FrameToDecode } from './decode-frame.ts';
import { exportRecording, type ExportTerms } from './export-recording.ts';
import type * as Api from './types/index.ts';

/** A page of frames ends at this many, or when it has taken a slice of time to decode. */
const PAGE = { frames: 1024, bytes: 8 * 1024 * 1024 };

type FrameTerms = Api.InRange & Api.Decoding<Api.FrameKind>;

export type RecordingReader = ReturnType<typeof createRecordingReader>;

function toNs(seconds: unknown, name: string): number {
  if (typeof seconds === 'number' && !Number.isNaN(seconds)) return Math.round(seconds * 1e9);
  throw declined(`${name} must be a number of seconds`);
}

function rangeOf({ fromNs, endNs }: Source, { from_s = 0, to_s = Infinity }: Api.InRange): TimeRange {
  if (from_s > to_s) throw declined('from_s is after to_s');
  return { fromNs: Math.max(fromNs, toNs(from_s, 'from_s')), toNs: Math.min(endNs, toNs(to_s, 'to_s')) };
}

const describeAction = (action: ActionView): Api.Action => ({
  ...summarizeAction(action),
  params: action.submit.params,
  steps: action.steps.map(({ state, timeNs, tick, reason, detail }) => ({
    state,
    time_s: timeNs / 1e9,
    tick,
    reason,
    detail,
  })),
});

/** Throws unless the source has the channel, with payloads, and from one session at a time. */
function requireFrames(source: Source, channel: string): void {
  const names = source.store.track(channelTopic(channel)) ? undefined : channelNames(source);
  if (names && !names.has(channel))
    throw declined(`There is no channel “${channel}”`, {
      detail: names.size > 0 ? `The channels are: ${[...names].join(', ')}.` : 'There are none.',
    });
  refuseOverlap(source, 'Frames are read from one session at a time', { advice: 'Name one as `session`.' });
}

const hashOnly = (channel: string) =>
  declined(`The file has only the hashes of the frames of ${channel}`, {
    advice: 'Open a recording or a replay bundle of the session.',
  });

function decodeView(source: Source, view: FrameView, as: Api.FrameKind | undefined): Api.RecordedFrame {
  const { channel, sessionId: session, frame, timeNs, isDelta = false } = view;
  if (view.missingSha256 !== undefined) throw hashOnly(channel);
  const declared = source.fold.channelAt(channel, timeNs);
  const findVideo: FrameToDecode['findVideo'] = (video) => videoAt(source, video, timeNs);
  return {
    ...decodeFrame({ channel, declared, session, frame, isDelta, findVideo }, as),
    time_s: timeNs / 1e9,
  };
}

export function createRecordingReader(logWorker: URL) {
  const closing = new AbortController();
  const exports = new Map<number, { job: AbortController; ended: Promise<unknown> }>();
  let opened: OpenedRecording | undefined;

  const using: OpenedRecording['use'] = (work, options) =>
    opened ? opened.use(work, options) : Promise.reject(declined('No recording is open'));

  const inSession = <Result>(id: string | undefined, use: (source: Source, recording: Recording) => Result) =>
    using(async (recording, sessionOf) => use(await sessionOf(id), recording));

  return {
    async open(pathOrUrl: string): Promise<void> {
      opened = new OpenedRecording(pathOrUrl, { logWorker, signal: closing.signal });
      await using(() => undefined);
    },

    info: (session: string | undefined): Promise<Api.RecordingInfo> =>
      inSession(session, (source, { status }) => ({
        ...describeFile({ source, status }),
        manifest: source.fold.manifests.at()?.manifest ?? null,
      })),

    sessions: (): Promise<Api.Session[]> =>
      using(({ source }) => {
        const { fold, fromNs, endNs } = source;
        return Array.from(
          fold.sessions.during({ fromNs: fold.sessions.at(fromNs)?.openedNs ?? 0, toNs: endNs }, 'endedNs'),
          (session) => {
            const { facts, lastNs } = session;
            const { id, agent, mode, state, embodiments, task, openedNs } = facts;
            const span = { from_s: Math.max(fromNs, openedNs) / 1e9, to_s: Math.min(endNs, lastNs) / 1e9 };
            const [agent_version, seed] = [agentVersionOf(source, session), openingSeedOf(source, session)];
            return { id, agent, agent_version, mode, state, embodiments, seed, task, ...span };
          },
        );
      }),

    actions: (terms: Api.InRange): Promise<Api.Action[]> =>
      inSession(terms.session, (source) => {
        const range = rangeOf(source, terms);
        if (range.fromNs > range.toNs) return [];
        return Array.from(
          source.fold.actions.viewsDuring(range.fromNs, range.toNs, range.toNs),
          describeAction,
        );
      }),

    findings: (id: string | undefined): Promise<Api.Finding[]> =>
      using(
        ({ source }) => {
          if (id !== undefined) findSession(source, id);
          requireAwp(source);
          const groups = source.fold.findings.groupsAt(source.endNs);
          return groups.filter(({ session }) => id === undefined || session?.id === id).map(reportFinding);
        },
        { needsFindings: true },
      ),

    frameAt: (channel: string, time_s: number, { session, as }: FrameTerms) =>
      inSession(session, (source) => {
        const atNs = Math.min(source.endNs, toNs(time_s, 'The time'));
        requireFrames(source, channel);
        const view = latestFrame(source, { channel, withDeltas: as === 'bytes' }, atNs);
        if (typeof view === 'object') return decodeView(source, view, as);
        if (source.store.track(channelTopic(channel))?.countUpTo(atNs)) throw hashOnly(channel);
        return undefined;
      }),

    /** The frames from `pageNs` on, and where the next page begins if there is one. */
    frames: (channel: string, terms: FrameTerms, pageNs: number) =>
      inSession(terms.session, (source): { frames: Api.RecordedFrame[]; nextNs?: number } => {
        const range = rangeOf(source, terms);
        if (pageNs === 0) requireFrames(source, channel);
        const [track, frames] = [source.store.track(channelTopic(channel)), [] as Api.RecordedFrame[]];
        if (!track) return { frames };
        const [end, hasTime] = [track.countUpTo(range.toNs), startTimeSlice()];
        let bytes = 0;
        for (let index = track.countUpTo(Math.max(range.fromNs, pageNs) - 1); index < end; index++) {
          const record = track.at(index);
          const view = record?.undelivered ? undefined : viewFrame(source, channel, record);
          if (!view) continue;
          const isFull = frames.length >= PAGE.frames || bytes >= PAGE.bytes || !hasTime();
          if (isFull && frames.length > 0) return { frames, nextNs: view.timeNs };
          try {
            frames.push(decodeView(source, view, terms.as));
          } catch (error) {
            // The frames before it are given first, and the next page fails at once.
            if (frames.length > 0) return { frames, nextNs: view.timeNs };
            throw error;
          }
          bytes += view.frame.payload.length;
        }
        return { frames };
      }),

    compare: (
      other: string,
      { session, other_session, ignore_channels, ...terms }: Api.CompareOptions,
    ): Promise<Api.Comparison> =>
      using(({ source }) =>
        withRecording(other, { logWorker, signal: closing.signal, samplesPayloads: true }, async (b) => {
          for (const each of [source, b.source])
            if (!each.fold.sessions.at()) throw declined('One of the files holds no session');
          const choice = { sessionA: session, sessionB: other_session, ignoredChannels: ignore_channels };
          return reportComparison(
            await compareRuns(source, b.source, closing.signal, {
              tolerance: terms.tolerance,
              signals: terms.signals,
              ...choice,
            }),
          );
        }),
      ),

    export(id: number, terms: ExportTerms): Promise<string[]> {
      const job = new AbortController();
      const signal = AbortSignal.any([job.signal, closing.signal]);
      const ended = using(
        (open) => {
          rangeOf(open.source, terms);
          return exportRecording(open, terms, signal);
        },
        { needsFindings: findExport(terms.format).showsFindings },
      );
      exports.set(id, { job, ended });
      return ended.finally(() => exports.delete(id));
    },

    cancelExport: (id: number) => exports.get(id)?.job.abort(),

    async close(): Promise<void> {
      closing.abort(declined('The recording has been closed'));
      await Promise.allSettled([...exports.values()].map(({ ended }) => ended));
      await opened?.close();
      // The calls that this cut off are answered first.
      await setImmediate();
    },
  };
}
