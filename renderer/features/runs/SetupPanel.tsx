import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import type { RunsSetup, ScoredRuns, ScoringStatus } from '#shared/api/runs.ts';
import { formatCount } from '#shared/base/format.ts';
import { isMetricName, RUN_LIMITS, type Run } from '#shared/runs/run.ts';
import { announce, attempt } from '../../sdk/studio.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/inputs.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';
import { PlaceForm } from './PlaceForm.tsx';
import { RunExpression } from './state/RunExpression.tsx';
import { changeSetup, useRuns } from './state/runs.ts';

type Metric = RunsSetup['metrics'][number];

interface MetricProps {
  metric: Metric;
  others: Metric[];
  sample: Run | undefined;
  onChange: (metric: Metric) => Promise<void>;
  onRemove: () => void;
}

function MetricFields({ metric, others, sample, onChange, onRemove }: MetricProps) {
  const [name, setName] = useState(metric.name);
  const isTaken = others.some((other) => other.name.toLowerCase() === name.toLowerCase());
  const isSound = isMetricName(name) && !isTaken;
  const isNew = metric.expression === '';
  const rename = () => isSound && !isNew && name !== metric.name && attempt(onChange({ ...metric, name }));
  return (
    <li className="stack">
      <div className="row">
        <TextInput
          className="grow"
          aria-label="Name of the metric"
          aria-invalid={!isSound}
          autoFocus={isNew}
          maxLength={RUN_LIMITS.nameCharacters}
          value={name}
          onFocus={({ target }) => isNew && target.select()}
          onChange={setName}
          onBlur={rename}
          onKeyDown={({ key }) => key === 'Enter' && rename()}
        />
        <IconButton
          icon={X}
          label={`Remove ${metric.name}`}
          tabIndex={isNew ? -1 : undefined}
          onClick={onRemove}
        />
      </div>
      {!isSound && (
        <p className="toned" data-tone="fault">
          {isTaken ? 'Another metric has that name.' : 'Begin with a letter, and use letters, digits and _.'}
        </p>
      )}
      <RunExpression
        label={`Expression of ${metric.name}`}
        placeholder="max(norm(proprio.v_mps))"
        run={sample}
        wanted={{ over: 'range' }}
        value={metric.expression}
        onCommit={(expression) =>
          expression === '' ? undefined : onChange({ name: isSound ? name : metric.name, expression })
        }
      />
    </li>
  );
}

function FaultyFiles({ scored: { faulty, faultyCount } }: { scored: ScoredRuns }) {
  if (faultyCount === 0) return null;
  return (
    <Note tone="warn">
      <strong>{formatCount(faultyCount, 'file')} could not be read whole</strong>
      <ul className="stack" tabIndex={0}>
        {faulty.map(({ file, problem }) => (
          <li key={file}>
            <code title={file}>{/([^/\\]+)[/\\]?$/.exec(file)?.[1]}</code>
            <p className="muted">{problem}</p>
          </li>
        ))}
      </ul>
    </Note>
  );
}

interface SetupProps {
  setup: RunsSetup;
  status: ScoringStatus | undefined;
  scored: ScoredRuns | undefined;
  /** The run whose names are completed. */
  sample: Run | undefined;
}

/** Where the runs are, and how they are judged. */
export function SetupPanel({ setup: { place, metrics, success }, status, scored, sample }: SetupProps) {
  const problem = useRuns((state) => state.problem);
  const [draft, setDraft] = useState<Metric>();
  function begin(): void {
    let number = metrics.length + 1;
    while (metrics.some(({ name }) => name.toLowerCase() === `metric${number}`)) number += 1;
    setDraft({ name: `metric${number}`, expression: '' });
  }
  async function remove(metric: Metric): Promise<void> {
    await changeSetup({ metrics: metrics.filter((each) => each !== metric) });
    announce(`Removed the metric ${metric.name}.`, () => attempt(changeSetup({ metrics })));
  }
  const all = draft ? [...metrics, draft] : metrics;
  return (
    <aside className="panel runs-setup" aria-label="Scoring">
      <PlaceForm place={place} status={status} runs={scored?.runs.length} />
      {problem && <ProblemNote problem={problem} />}
      {scored && <FaultyFiles scored={scored} />}
      <section className="stack">
        <h2 className="heading">Success</h2>
        <RunExpression
          label="Success condition"
          placeholder="last(proprio.p_m[2]) > 0.3"
          run={sample}
          wanted={{ type: 'condition', over: 'range' }}
          value={success ?? ''}
          onCommit={(text) => changeSetup({ success: text || undefined })}
        />
        {success === undefined && (
          <p className="muted">
            With no condition, a run passes if no action failed. Give one to judge what the robot did.
          </p>
        )}
      </section>
      <section className="stack">
        <h2 className="heading">Metrics</h2>
        {all.length === 0 ? (
          <p className="muted">
            A metric is one value for each run, such as the largest error or the last distance.
          </p>
        ) : (
          <ul className="run-metrics">
            {all.map((metric, at) => (
              <MetricFields
                key={`${at} ${metric.name}`}
                {...{ metric, sample }}
                others={metrics.filter((each) => each !== metric)}
                onRemove={() => (metric === draft ? setDraft(undefined) : attempt(remove(metric)))}
                onChange={(changed) => {
                  if (metric === draft) setDraft(undefined);
                  return changeSetup({ metrics: metrics.toSpliced(at, 1, changed) });
                }}
              />
            ))}
          </ul>
        )}
        <Button
          icon={Plus}
          disabled={draft !== undefined || metrics.length >= RUN_LIMITS.metrics}
          onClick={begin}
        >
          Add a metric
        </Button>
      </section>
    </aside>
  );
}
