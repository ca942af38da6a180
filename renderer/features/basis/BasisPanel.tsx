import { hasEnded } from '#shared/awp/action-reducer.ts';
import './basis.css';
import { Crosshair, ScanEye } from 'lucide-react';
import { useState } from 'react';
import type { Cursor, QueryResult } from '#shared/api/queries.ts';
import type { BasisFrame } from '#shared/model/timeline.ts';
import { formatDuration, formatTime, words } from '#shared/base/format.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { STANDINGS } from '#shared/model/integrity-words.ts';
import { goTo } from '../../sdk/cursor.ts';
import { PinnedCursorContext } from '../../sdk/panel.ts';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { query, useWatch } from '../../sdk/query.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { IconButton } from '../../ui/Button.tsx';
import { Badge, Empty, Loading, Note } from '../../ui/messages.tsx';

const STANDING_TONES = { declared: 'good', delivered: 'teal', produced: 'warn' } as const;

/** One channel in its usual viewer, held at a time. */
function Pane({ title, channel, at }: { title: string; channel: string; at: Cursor }) {
  const { id } = useSourceInfo();
  return (
    <section className="panel basis-pane" aria-label={title}>
      <header className="toolbar">
        <strong className="clip">{title}</strong>
        <span className="grow muted clip">{at !== 'live' && formatTime(at)}</span>
        {at !== 'live' && (
          <IconButton
            icon={Crosshair}
            label={`Take every panel to ${formatTime(at)}`}
            onClick={() => goTo(id, { timeNs: at })}
          />
        )}
      </header>
      <div className="fill">
        <div className="panel" key={`${channel}/${at}`}>
          <PinnedCursorContext value={at}>
            <EmbeddedViewer channel={channel} />
          </PinnedCursorContext>
        </div>
      </div>
    </section>
  );
}

function FrameRow({
  frame: { channel, standing, ageNs },
  isChosen,
  onClick,
}: {
  frame: BasisFrame;
  isChosen: boolean;
  onClick: () => void;
}) {
  return (
    <li>
      <button
        type="button"
        className="row choice-row"
        aria-pressed={isChosen}
        title={STANDINGS[standing].meaning}
        onClick={onClick}
      >
        <span className="clip grow">{channel}</span>
        <span className="muted clip" title="Its age when the action was sent">
          {formatDuration(ageNs)}
          <span className="basis-old"> old</span>
        </span>
        <Badge tone={STANDING_TONES[standing]}>{STANDINGS[standing].title}</Badge>
      </button>
    </li>
  );
}

/** What the agent saw when it sent the selected action, beside the state at that action's end. */
export default function BasisPanel() {
  const { id } = useSourceInfo();
  const cameras = usePictureChannels();
  const submittedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const [basis, setBasis] = useState<QueryResult<'basis'>>();
  const [chosen, setChosen] = useState<string>();
  useWatch(submittedNs, { on: 'control', ignoresCursor: true }, async (_, isCurrent) => {
    const answer = submittedNs === undefined ? undefined : await query(id, 'basis', { submittedNs }, 'live');
    if (isCurrent()) setBasis(answer);
  });

  if (submittedNs === undefined)
    return (
      <Empty icon={ScanEye} title="What did the agent see?">
        Pick an action, on the timeline or in the list, to see the frames that it rests on.
      </Empty>
    );
  if (!basis) return <Loading />;
  const { action, frames, isDeclaredMissing } = basis;
  const { submit, latest } = action;
  const showsPicture = ({ channel }: BasisFrame) => cameras.some((camera) => camera.id === channel);
  const shown =
    frames.find(({ channel }) => channel === chosen) ??
    frames.find(showsPicture) ??
    frames.find(({ standing }) => standing === 'declared') ??
    frames[0];
  const overtaken = shown?.newerByNs ? shown : frames.find(({ newerByNs }) => newerByNs);
  return (
    <div className="fill basis">
      <div className="stack scroll basis-list">
        <div className="row">
          <strong className="clip grow">{submit.type}</strong>
          <Badge {...ACTION_LOOK[latest.state]}>{words(latest.state)}</Badge>
        </div>
        {submit.basis_ts_mono_ns === undefined && (
          <p className="muted">It declares no basis. These were the newest frames.</p>
        )}
        {isDeclaredMissing && (
          <Note tone="warn">
            No frame in this source has the stamp that it declares. These were the newest.
          </Note>
        )}
        {overtaken?.newerByNs !== undefined && (
          <Note tone="warn">
            Newer frames had already arrived: {overtaken.channel} was {formatDuration(overtaken.newerByNs)}{' '}
            ahead of this basis.
          </Note>
        )}
        <ul aria-label="Basis frames">
          {frames.map((frame) => (
            <FrameRow
              key={frame.channel}
              frame={frame}
              isChosen={frame === shown}
              onClick={() => setChosen(frame.channel)}
            />
          ))}
        </ul>
      </div>
      {shown ? (
        <>
          <Pane title="What it saw" channel={shown.channel} at={shown.timeNs} />
          <Pane
            title={hasEnded(latest) ? 'At its end' : 'Latest, as it has not ended'}
            channel={shown.channel}
            at={hasEnded(latest) ? latest.timeNs : 'live'}
          />
        </>
      ) : (
        <Empty icon={ScanEye} title="No frames">
          The source holds no frame of that session from before this action.
        </Empty>
      )}
    </div>
  );
}
