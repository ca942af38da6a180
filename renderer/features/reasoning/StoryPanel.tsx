import './reasoning.css';
import { BookOpenText } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { hasEnded } from '#shared/awp/action-reducer.ts';
import { formatDuration, words } from '#shared/base/format.ts';
import { paramRows } from '#shared/control/approvals/params.ts';
import { reasonInFull } from '#shared/model/action-view.ts';
import { describeUsage, usageOf } from '#shared/reasoning/thought.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { PinnedCursorContext } from '../../sdk/panel.ts';
import { useQuery } from '../../sdk/query.ts';
import { useParams } from '../../sdk/selected-action.ts';
import { useSource } from '../../sdk/source.ts';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { ThoughtList } from '../../sdk/views/Thoughts.tsx';
import { ACTION_LOOK } from '../../ui/action-look.ts';
import { Badge, Empty, Loading, type Tone } from '../../ui/messages.tsx';
import { Params } from '../../ui/Params.tsx';

const MOST_VALUES = 200;
const WHOLE_SOURCE = { on: 'control', ignoresCursor: true } as const;

interface ChapterProps {
  title: string;
  tone: Tone;
  /** What the time is of, such as “old”. */
  took?: [ns: number | undefined, what: string];
  children: ReactNode;
}

function Chapter({ title, tone, took: [ns, what] = [undefined, ''], children }: ChapterProps) {
  return (
    <section className="panel chapter" data-tone={tone} aria-label={title}>
      <header className="toolbar">
        <strong>{title}</strong>
        <span className="muted clip">{ns !== undefined && `${formatDuration(ns)} ${what}`}</span>
      </header>
      {children}
    </section>
  );
}

/** A long trajectory takes megabytes to list, so only its start is listed. */
function SentParams({ submittedNs }: { submittedNs: number }) {
  const params = useParams(submittedNs);
  const rows = useMemo(() => params && paramRows(JSON.stringify(params), MOST_VALUES + 1), [params]);
  if (!rows) return null;
  return (
    <>
      <Params rows={rows.slice(0, MOST_VALUES)} />
      {rows.length > MOST_VALUES && (
        <p className="muted">These are the first {MOST_VALUES} values. The Wire panel has all.</p>
      )}
    </>
  );
}

function Story({ submittedNs }: { submittedNs: number }) {
  const cameras = usePictureChannels();
  const basis = useQuery('basis', { submittedNs }, WHOLE_SOURCE);
  const { thoughts = [], total = 0 } = useQuery('story', { submittedNs }, WHOLE_SOURCE) ?? {};
  if (!basis) return <Loading />;
  const { action, frames } = basis;
  const { submit, steps, latest } = action;
  const seen =
    frames.find(({ channel }) => cameras.some(({ id }) => id === channel)) ??
    frames.find(({ standing }) => standing === 'declared') ??
    frames[0];
  const usage = usageOf(thoughts);
  const earlier = thoughts.filter(
    ({ kind, startNs, endNs }) => kind !== 'step' && startNs < submittedNs && endNs > startNs,
  );
  const thoughtNs = earlier[0] && submittedNs - earlier[0].startNs;
  const begunNs = steps.find(({ state }) => state === 'executing')?.timeNs;
  const waitedNs = (begunNs ?? latest.timeNs) - submittedNs;
  const isOver = hasEnded(latest);
  return (
    <div className="story">
      <Chapter title="Saw" tone="muted" took={[seen?.ageNs, 'old when sent']}>
        {seen ? (
          <div className="fill">
            <div className="panel" key={seen.timeNs}>
              <PinnedCursorContext value={seen.timeNs}>
                <EmbeddedViewer channel={seen.channel} />
              </PinnedCursorContext>
            </div>
          </div>
        ) : (
          <p className="muted chapter-text">No frame had come.</p>
        )}
      </Chapter>
      <Chapter title="Thought" tone="violet" took={[thoughtNs, 'until it sent']}>
        <div className="fill stack scroll chapter-text" tabIndex={0}>
          {total > 0 ? (
            <ThoughtList thoughts={thoughts} total={total} />
          ) : (
            <p className="muted">The agent sent no reasoning.</p>
          )}
          {usage.calls > 0 && <p className="muted">{describeUsage(usage)}.</p>}
        </div>
      </Chapter>
      <Chapter
        title="Sent"
        tone="teal"
        took={[
          steps.length > 1 ? waitedNs : undefined,
          begunNs === undefined ? 'to the answer' : 'until it ran',
        ]}
      >
        <div className="fill stack scroll chapter-text" tabIndex={0}>
          <p>
            <strong>{submit.type}</strong> <code className="muted">{submit.action_id}</code>
          </p>
          <SentParams submittedNs={submittedNs} />
        </div>
      </Chapter>
      <Chapter
        title="Happened"
        tone={ACTION_LOOK[latest.state].tone}
        took={[isOver && begunNs !== undefined ? latest.timeNs - begunNs : undefined, 'of running']}
      >
        <div className="fill stack scroll chapter-text" tabIndex={0}>
          <ol className="stack" aria-label="Lifecycle">
            {steps.slice(1).map(({ state, timeNs }) => (
              <li key={timeNs} className="row">
                <Badge {...ACTION_LOOK[state]}>{words(state)}</Badge>
                <span className="muted">+{formatDuration(timeNs - submittedNs)}</span>
              </li>
            ))}
          </ol>
          <p>{steps.length > 1 ? reasonInFull(action) : 'The world has not answered.'}</p>
        </div>
      </Chapter>
    </div>
  );
}

/** The selected action, from what the agent saw to what came of it. */
export default function StoryPanel() {
  const submittedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  return submittedNs === undefined ? (
    <Empty icon={BookOpenText} title="Why did the agent do that?">
      Pick an action to see what the agent saw, what it thought, what it sent and what happened.
    </Empty>
  ) : (
    <div className="fill story-frame">
      <Story key={submittedNs} submittedNs={submittedNs} />
    </div>
  );
}
