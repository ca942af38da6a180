import './screen.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { Film } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatTime, words } from '#shared/base/format.ts';
import { isFailure } from '#shared/model/action-view.ts';
import {
  describeMark,
  type ScreenMark as Mark,
  type Screenshot,
  type ScreenStep,
} from '#shared/screen/mark.ts';
import { SCREENSHOT, viewportOf, type Size } from '#shared/screen/profile.ts';
import { goTo } from '../../sdk/cursor.ts';
import { useChannel } from '../../sdk/frames.ts';
import { query, useQuery, useWatch } from '../../sdk/query.ts';
import { useIsScreenWorld } from '../../sdk/screen.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Badge, Empty } from '../../ui/messages.tsx';
import { useSize } from '../../ui/use-size.ts';
import { decoder } from './decoder.ts';
import { ScreenMark } from './ScreenMark.tsx';

/** A step's two lines of text, its padding and the scroll bar. */
const CHROME_PX = 72;
const THUMBNAIL_PX = { least: 64, most: 240 };
const STEP_ASPECT = 2.9;
const LEAST_STEP_PX = 240;

interface ThumbnailProps {
  title: string;
  channel: Channel;
  screenshot: Screenshot | undefined;
  /** What is said in place of a picture. */
  absent: string;
  mark?: Mark;
  isFault?: boolean;
  onClick: (timeNs: number) => void;
}

function Thumbnail({ title, channel, screenshot, absent, mark, isFault, onClick }: ThumbnailProps) {
  const { id } = useSourceInfo();
  const timeNs = screenshot?.timeNs;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [boxRef, box] = useSize();
  const [picture, setPicture] = useState<Size | 'undecodable'>();
  useWatch(timeNs, { on: [], ignoresCursor: true }, async (_, isCurrent) => {
    if (timeNs === undefined) return;
    const view = await query(id, 'frame', { channel: channel.id }, timeNs);
    const payload = typeof view === 'object' && !view.isDelta ? view.frame.payload : undefined;
    // The picture's own viewer says what is wrong with a frame.
    const image =
      payload &&
      (await decoder.decodeImage({ channel, payload, colorMap: 'grey', range: {} }).catch(() => undefined));
    if (isCurrent())
      setPicture(image ? { width: image.bitmap.width, height: image.bitmap.height } : 'undecodable');
    if (!image) return;
    const { bitmap } = image;
    const height = Math.min(bitmap.height, THUMBNAIL_PX.most * devicePixelRatio);
    const width = Math.ceil((bitmap.width * height) / bitmap.height);
    const context = canvas.current && Object.assign(canvas.current, { width, height }).getContext('2d');
    if (context)
      Object.assign(context, { imageSmoothingQuality: 'high' }).drawImage(bitmap, 0, 0, width, height);
    bitmap.close();
  });
  const size = typeof picture === 'object' ? picture : undefined;
  const width = size ? Math.min(box.width, (box.height * size.width) / size.height) : 0;
  return (
    <button
      ref={boxRef}
      type="button"
      className="film-frame"
      aria-label={title}
      title={timeNs === undefined ? title : `${title}, ${formatTime(timeNs)}`}
      disabled={timeNs === undefined}
      onClick={() => screenshot && onClick(screenshot.cursorNs)}
    >
      <div style={{ width }} hidden={!size}>
        <canvas ref={canvas} />
        {mark && size && width > 0 && (
          <ScreenMark
            mark={mark}
            viewport={viewportOf(channel, size)}
            widthPx={width}
            isFault={isFault}
            hasLabel={false}
          />
        )}
      </div>
      {timeNs === undefined && <span className="muted">{absent}</span>}
      {picture === 'undecodable' && <span className="muted">No picture</span>}
    </button>
  );
}

function Step({ step, number, channel }: { step: ScreenStep; number: number; channel: Channel }) {
  const { id } = useSourceInfo();
  const { action, mark, before, after } = step;
  const { submittedNs, submit, latest } = action;
  const go = (timeNs: number) => goTo(id, { timeNs, action: { submittedNs, id: submit.action_id } });
  const isFault = isFailure(latest.state);
  const detail = (isFault && (latest.detail ?? latest.error?.message ?? latest.reason)) || mark.target?.name;
  return (
    <>
      <button
        type="button"
        className="film-title"
        title={describeMark(mark)}
        onClick={() => go(before?.cursorNs ?? submittedNs)}
      >
        <span className="row">
          <span className="muted">{number}</span>
          <strong className="clip grow">{mark.label}</strong>
          {latest.state !== 'completed' && (
            <Badge {...ACTION_LOOK[latest.state]}>{words(latest.state)}</Badge>
          )}
        </span>
        <span className="row muted film-detail">
          <span className="clip grow">{detail}</span>
          {formatTime(submittedNs)}
        </span>
      </button>
      <div className="film-pair">
        <Thumbnail
          title="Before"
          channel={channel}
          screenshot={before}
          absent="No screenshot"
          mark={mark}
          isFault={isFault}
          onClick={go}
        />
        <Thumbnail
          title="After"
          channel={channel}
          screenshot={after}
          absent={hasEnded(latest) ? 'No screenshot' : 'Not ended'}
          onClick={go}
        />
      </div>
    </>
  );
}

/** Every action of a screen world, with the screenshots before and after it. Only those in view are read. */
export default function FilmStripPanel() {
  const channel = useChannel(SCREENSHOT);
  const isScreen = useIsScreenWorld();
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const scroller = useRef<HTMLDivElement>(null);
  const [boxRef, box] = useSize();
  const [page, setPage] = useState({ start: 0, count: 1 });
  const found = useQuery(
    'screenSteps',
    { ...page, selectedNs },
    { on: 'anything', intervalMs: 200, ignoresCursor: true },
  );
  const { total = 0, start = 0, steps = [], selected } = found ?? {};

  const heightPx = Math.max(THUMBNAIL_PX.least, Math.min(THUMBNAIL_PX.most, box.height - CHROME_PX));
  const stepPx = Math.max(LEAST_STEP_PX, Math.round(heightPx * STEP_ASPECT));
  // oxlint-disable-next-line react/incompatible-library -- nothing that it returns is memoized here
  const virtualizer = useVirtualizer({
    horizontal: true,
    count: total,
    getScrollElement: () => scroller.current,
    estimateSize: () => stepPx,
    overscan: 1,
  });
  const items = virtualizer.getVirtualItems();
  const [first, count] = [items[0]?.index ?? 0, Math.max(1, items.length)];
  useEffect(() => setPage({ start: first, count }), [first, count]);
  useEffect(() => virtualizer.measure(), [virtualizer, stepPx]);
  const shown = selected ?? total - 1;
  useEffect(() => {
    if (shown >= 0) virtualizer.scrollToIndex(shown);
  }, [virtualizer, shown, stepPx]);

  return (
    <div ref={boxRef} className="panel">
      {!isScreen && (
        <Empty icon={Film} title="This world is not a screen">
          A film strip needs a <code>screenshot</code> channel and the actions of AWP’s GUI profile.
        </Empty>
      )}
      {isScreen && found?.total === 0 && (
        <Empty icon={Film} title="No actions yet">
          Each one appears here, with the screen before and after it.
        </Empty>
      )}
      <div
        ref={scroller}
        className="fill film-strip"
        hidden={!isScreen || total === 0}
        onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
      >
        <ol aria-label="Film strip" style={{ width: total * stepPx }}>
          {items.map(({ index }) => {
            const step = steps[index - start];
            return (
              step &&
              channel && (
                <li
                  key={step.action.submittedNs}
                  aria-current={index === selected}
                  style={{ left: index * stepPx, width: stepPx }}
                >
                  <Step step={step} number={index + 1} channel={channel} />
                </li>
              )
            );
          })}
        </ol>
      </div>
    </div>
  );
}
