import { Download } from 'lucide-react';
import { useState } from 'react';
import {
  DEFAULT_LEASE_S,
  type ExcerptChoices,
  type ReviewRequest,
  MAX_QUESTION_CHARACTERS,
  reviewWarnings,
} from '#shared/api/review.ts';
import { formatBytes, formatDuration, formatTime } from '#shared/base/format.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { saveFile } from '../../ui/files.ts';
import { Checkbox, Labelled, Select, TextInput, TokenField } from '../../ui/inputs.tsx';
import { Loading, Note, ProblemNote } from '../../ui/messages.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { useRangeChoice } from '../../sdk/views/use-range-choice.tsx';
import { ExcerptPreview } from './ExcerptPreview.tsx';
import { useExcerpt } from './use-excerpt.ts';

const LEASES = [60, 300, DEFAULT_LEASE_S, 3600].map((seconds) => ({
  value: String(seconds),
  label: formatDuration(seconds * 1e9),
}));

export type ReviewDraft = Required<ReviewRequest> & Omit<ExcerptChoices, 'range'>;

interface ReviewFormProps {
  draft: ReviewDraft;
  onChange: (change: Partial<ReviewDraft>) => void;
  /** Why the last attempt failed. */
  failure?: Problem;
}

/** What to ask and whom, beside all that would be sent. */
export function ReviewForm({ draft, onChange, failure }: ReviewFormProps) {
  const { id, name } = useSourceInfo();
  const { executor, token, question, leaseS, hasObservations, hasPictures, hasReasoning = false } = draft;
  const hasAnyReasoning = useSource(({ extent }) => extent?.hasReasoning);
  const [refusal, setRefusal] = useState<Problem>();
  const obstacle = refusal ?? failure;
  const [range, rangeControl] = useRangeChoice();
  const { listing, problem } = useExcerpt({ range, hasObservations, hasPictures, hasReasoning });

  const send = () => {
    setRefusal(undefined);
    const request = {
      executor: executor.trim(),
      token: token.trim() || undefined,
      question,
      leaseS,
    };
    if (listing)
      engine
        .sendReview(id, listing.checksum, request)
        .catch((error: unknown) => setRefusal(toProblem(error)));
  };
  const save = async () => saveFile('excerpt.zip', new Blob([await engine.excerptFile(id)]));

  return (
    <Sheet
      title={`Ask for a review of ${name}`}
      className="review-sheet"
      verb={listing ? `Send ${formatBytes(listing.archiveBytes)}` : 'Send'}
      isReady={listing !== undefined && executor.trim() !== '' && question.trim() !== ''}
      aside={
        <Button icon={Download} disabled={!listing} onClick={() => attempt(save())}>
          Save the ZIP…
        </Button>
      }
      onSubmit={send}
    >
      {obstacle && <ProblemNote problem={obstacle} />}
      <div className="review-columns">
        <div className="stack">
          <Labelled label="AWCP executor">
            <TextInput
              value={executor}
              placeholder="http://127.0.0.1:10200"
              onChange={(text) => onChange({ executor: text })}
            />
          </Labelled>
          <div className="row">
            <TokenField
              label="Its token"
              value={token}
              placeholder="if it needs one"
              onChange={(text) => onChange({ token: text })}
            />
            <Labelled label="Wait at most">
              <Select
                label="Wait at most"
                options={LEASES}
                value={String(leaseS)}
                onChange={(value) => onChange({ leaseS: Number(value) })}
              />
            </Labelled>
          </div>
          <Labelled label="Question">
            <textarea
              className="input"
              rows={3}
              maxLength={MAX_QUESTION_CHARACTERS}
              value={question}
              onChange={({ target }) => onChange({ question: target.value })}
            />
          </Labelled>
          {rangeControl}
          <Checkbox checked={hasObservations} onChange={(isOn) => onChange({ hasObservations: isOn })}>
            A sample of each JSON channel
          </Checkbox>
          <Checkbox checked={hasPictures} onChange={(isOn) => onChange({ hasPictures: isOn })}>
            A few pictures from each camera
          </Checkbox>
          {hasAnyReasoning && (
            <Checkbox checked={hasReasoning} onChange={(isOn) => onChange({ hasReasoning: isOn })}>
              The agent’s reasoning, whose prompts can hold private text
            </Checkbox>
          )}
        </div>
        <section className="stack" aria-label="What leaves this machine">
          <h3 className="heading">What leaves this machine</h3>
          {problem && <ProblemNote problem={problem} />}
          {!problem && !listing && <Loading>Making the excerpt…</Loading>}
          {listing && (
            <>
              {reviewWarnings(listing, executor.trim()).map((warning) => (
                <Note key={warning} tone="warn">
                  {warning}
                </Note>
              ))}
              <p>
                {formatTime(listing.range.fromNs)} to {formatTime(listing.range.toNs)}, with credentials and
                addresses taken out, in a ZIP of <strong>{formatBytes(listing.archiveBytes)}</strong>:
              </p>
              <ExcerptPreview listing={listing} />
              <p className="muted">And your question, followed by: “{listing.instructions}”</p>
              {listing.notes.map((note) => (
                <p key={note} className="muted">
                  {note}
                </p>
              ))}
            </>
          )}
        </section>
      </div>
    </Sheet>
  );
}
