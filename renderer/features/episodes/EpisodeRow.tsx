import { ImageOff, Scissors } from 'lucide-react';
import { useState } from 'react';
import { formatDuration } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import {
  asPercent,
  flawsOf,
  MOST_TASK_CHARACTERS,
  OUTCOME_WORDS,
  type Episode,
  type EpisodeEdit,
  type EpisodeReview,
  type Outcome,
} from '#shared/episodes/episode.ts';
import { Button } from '../../ui/Button.tsx';
import { Segmented, TextInput } from '../../ui/inputs.tsx';
import { Badge } from '../../ui/messages.tsx';

const TONES = {
  success: 'good',
  failure: 'fault',
  discard: 'muted',
  interrupted: 'warn',
  unlabelled: 'muted',
} as const;
const LABELS = (['success', 'failure', 'discard'] as const).map((value) => ({
  value,
  label: OUTCOME_WORDS[value],
}));

interface RowProps {
  episode: Episode;
  review: EpisodeReview | undefined;
  /** The range on the timeline. */
  range: TimeRange | undefined;
  onEdit: (edit: Omit<EpisodeEdit, 'id'>) => void;
}

const isSame = (a: TimeRange, b: TimeRange) => a.fromNs === b.fromNs && a.toNs === b.toNs;

function Editor({ episode, review, range, onEdit }: RowProps) {
  const [task, setTask] = useState(episode.task ?? '');
  const saveTask = () => task.trim() !== (episode.task ?? '') && onEdit({ task: task.trim() });
  const { whole } = episode;
  const cut = range && {
    fromNs: Math.ceil(Math.max(range.fromNs, whole.fromNs)),
    toNs: Math.floor(Math.min(range.toNs, whole.toNs)),
  };
  const trim = (label: string, to: TimeRange | undefined, title?: string) => (
    <Button
      icon={Scissors}
      title={title}
      disabled={!to || to.fromNs >= to.toNs || isSame(to, episode)}
      onClick={() => to && onEdit(to)}
    >
      {label}
    </Button>
  );
  return (
    <div className="stack episode-editor">
      <div className="row">
        <Segmented<Outcome>
          label="Outcome"
          options={LABELS}
          value={episode.outcome}
          onChange={(chosen) => onEdit({ outcome: LABELS.find(({ value }) => value === chosen)?.value })}
        />
      </div>
      <TextInput
        aria-label="Task"
        placeholder="Its task, such as: put the cup on the shelf"
        maxLength={MOST_TASK_CHARACTERS}
        value={task}
        onChange={setTask}
        onBlur={saveTask}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
      <div className="row episode-trims">
        {trim('Idle ends', review?.active)}
        {trim('To the range', cut, 'Hold Shift and drag across the timeline to choose it')}
        {!isSame(whole, episode) && <Button onClick={() => onEdit(whole)}>Untrim</Button>}
      </div>
    </div>
  );
}

export function EpisodeRow({ isOpen, onOpen, ...props }: RowProps & { isOpen: boolean; onOpen: () => void }) {
  const { episode, review } = props;
  const { name, outcome, task, whole, isPartial } = episode;
  const { thumbnail, lengthS, fault, driven = 0 } = review ?? {};
  return (
    <li className="episode" data-open={isOpen} aria-label={name} aria-busy={!review}>
      <button type="button" className="choice-row episode-summary" aria-expanded={isOpen} onClick={onOpen}>
        <span className="episode-thumbnail">
          {thumbnail ? <img src={thumbnail} alt="" /> : review && <ImageOff />}
        </span>
        <span className="episode-facts">
          <span className="row">
            <strong className="clip">{name}</strong>
            {lengthS !== undefined && <span className="muted">{formatDuration(lengthS * 1e9)}</span>}
            <span className="grow" />
            <Badge tone={TONES[outcome]}>{OUTCOME_WORDS[outcome]}</Badge>
          </span>
          {task && <span className="muted clip">{task}</span>}
          <span className="episode-flaws">
            {review &&
              flawsOf(review).map((flaw) => (
                <Badge key={flaw} tone="warn">
                  {flaw}
                </Badge>
              ))}
            {driven > 0 && driven < 1 && <Badge tone="accent">{asPercent(driven)} by a person</Badge>}
            {!isSame(whole, episode) && <Badge>trimmed</Badge>}
          </span>
          {(fault ?? isPartial) && (
            <span className="toned" data-tone="fault">
              Not for a dataset: {isPartial ? 'this file holds only a part of it' : fault}
            </span>
          )}
        </span>
      </button>
      {isOpen && <Editor key={task} {...props} />}
    </li>
  );
}
