import './reasoning.css';
import { Brain, ChartLine } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { formatTime } from '#shared/base/format.ts';
import { NOTES_CHANNEL } from '#shared/model/topics.ts';
import type { ListedThought } from '#shared/reasoning/thought.ts';
import { plotSignals } from '../../sdk/panel.ts';
import { useQuery } from '../../sdk/query.ts';
import { useSource } from '../../sdk/source.ts';
import { Messages, ThoughtHeading, tokensOf, useContent } from '../../sdk/views/Thoughts.tsx';
import { Button } from '../../ui/Button.tsx';
import { previewJson } from '../../ui/json-rows.ts';
import { Empty, Facts, Loading, Note, ProblemNote } from '../../ui/messages.tsx';
import { NoReasoning, useTap } from './NoReasoning.tsx';

const LISTED = 50;
const SHOWN_TURNS = 3;

function Conversation({ thought }: { thought: ListedThought }) {
  const content = useContent(thought.recordNs);
  const [isWhole, setWhole] = useState(false);
  const { input = [], output = [], error, attributes = {} } = content ?? {};
  const hidden = isWhole ? 0 : Math.max(0, input.length - SHOWN_TURNS);
  const facts = Object.entries(attributes).map(
    ([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)] as const,
  );
  return (
    <section className="stack scroll conversation" aria-label="Conversation" tabIndex={0}>
      <header className="row">
        <div className="grow">
          <ThoughtHeading thought={thought} />
        </div>
        <span className="muted">{tokensOf(thought)}</span>
      </header>
      {error && <Note tone="fault">{error}</Note>}
      {hidden > 0 && <Button onClick={() => setWhole(true)}>Show {hidden} earlier</Button>}
      <Messages
        key={hidden}
        messages={[...input.slice(hidden), ...output]}
        showsRoles={thought.kind !== 'note'}
      />
      {content && thought.kind === 'model' && input.length + output.length === 0 && (
        <p className="muted">
          It came without its messages. To send them, give the agent{' '}
          <code>OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY</code>.
        </p>
      )}
      {facts.length > 0 && (
        <details>
          <summary className="muted">Attributes</summary>
          <Facts facts={Object.fromEntries(facts)} />
        </details>
      )}
    </section>
  );
}

function NotedValues({ values }: { values: Record<string, unknown> }) {
  const dock = useSource((state) => state.dock);
  const plot = (name: string, value: unknown) => {
    const line = {
      channel: NOTES_CHANNEL,
      expression: NOTES_CHANNEL + (/^[a-z_]\w*$/i.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`),
    };
    plotSignals(
      dock,
      Array.isArray(value)
        ? value.map((_, element) => ({ ...line, element, elementName: String(element) }))
        : [line],
    );
  };
  return (
    <div className="toolbar" role="group" aria-label="Noted values">
      {Object.entries(values).map(([name, value]) => (
        <Button
          key={name}
          look="quiet"
          icon={ChartLine}
          title={`Plot ${name}`}
          onClick={() => plot(name, value)}
        >
          {name} <span className="mono">{previewJson(value, false)}</span>
        </Button>
      ))}
    </div>
  );
}

/** What the agent was thinking at the cursor, and before it. */
export default function ReasoningPanel() {
  const cursor = useSource((state) => state.cursor);
  const atNs = cursor === 'live' ? Number.MAX_SAFE_INTEGER : cursor;
  const answer = useQuery(
    'thoughts',
    { atNs, limit: LISTED },
    { on: 'anything', intervalMs: 250, ignoresCursor: true },
  );
  const [choice, setChoice] = useState<{ recordNs: number; atNs: number }>();
  const { otlpProblem } = useTap() ?? {};
  const { thoughts = [], values, total } = answer ?? {};
  const chosen = thoughts.find(({ recordNs }) => recordNs === choice?.recordNs && atNs === choice.atNs);
  // Under the cursor is what the user has come to; else the last call to the model says the most.
  const shown =
    chosen ??
    thoughts.findLast(({ kind, endNs }) => kind !== 'step' && endNs >= atNs - 1) ??
    thoughts.findLast(({ kind }) => kind === 'model' || kind === 'note') ??
    thoughts.at(-1);
  const row = useRef<HTMLButtonElement>(null);
  useEffect(() => row.current?.scrollIntoView({ block: 'nearest' }), [shown?.recordNs]);

  if (!answer) return <Loading />;
  if (total === 0 && !values) return <NoReasoning />;
  return (
    <>
      {otlpProblem && <ProblemNote problem={otlpProblem} />}
      {values && <NotedValues values={values} />}
      {shown ? (
        <div className="fill reasoning">
          <ol className="scroll" aria-label="Thoughts">
            {thoughts.map((thought) => (
              <li key={thought.recordNs}>
                <button
                  type="button"
                  className="choice-row"
                  ref={thought === shown ? row : undefined}
                  aria-pressed={thought === shown}
                  onClick={() => setChoice({ recordNs: thought.recordNs, atNs })}
                >
                  <ThoughtHeading thought={thought} />
                  <span className="row muted">
                    <span className="mono">{formatTime(Math.max(0, thought.startNs))}</span>
                    <span className="clip">{thought.preview}</span>
                  </span>
                </button>
              </li>
            ))}
          </ol>
          <Conversation key={shown.recordNs} thought={shown} />
        </div>
      ) : (
        <Empty icon={Brain} title="No thought by this time" />
      )}
    </>
  );
}
