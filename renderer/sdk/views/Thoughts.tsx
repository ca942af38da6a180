// An agent's thoughts, as every view shows them. All of it is the agent's own text, and stays text.
import './thoughts.css';
import { Brain, Footprints, ScrollText, StickyNote, Wrench } from 'lucide-react';
import { useEffect, useState } from 'react';
import { formatDuration, truncate } from '#shared/base/format.ts';
import { inFigures } from '#shared/base/limits.ts';
import { compressedPicture } from '#shared/codecs/compressed-picture.ts';
import type { Content, Message, Part } from '#shared/reasoning/content.ts';
import { KIND_NAMES, type ListedThought, type Thought } from '#shared/reasoning/thought.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge } from '../../ui/messages.tsx';
import { query } from '../query.ts';
import { useSourceInfo } from '../source.ts';
import { attempt } from '../studio.ts';

const SHOWN_CHARACTERS = 4000;

export const THOUGHT_LOOK = {
  model: { icon: Brain, tone: 'violet' },
  tool: { icon: Wrench, tone: 'teal' },
  note: { icon: StickyNote, tone: 'accent' },
  log: { icon: ScrollText, tone: 'muted' },
  step: { icon: Footprints, tone: 'muted' },
} as const;

export const tokensOf = ({ inputTokens, outputTokens }: Thought) =>
  (inputTokens ?? outputTokens) === undefined
    ? undefined
    : `${inFigures(inputTokens ?? 0)} → ${inFigures(outputTokens ?? 0)} tokens`;

export function ThoughtHeading({ thought }: { thought: ListedThought }) {
  const { kind, name, startNs, endNs, hasFailed, isInferred, isUnattributed } = thought;
  const { icon: Icon, tone } = THOUGHT_LOOK[kind];
  return (
    <span className="row thought-heading">
      <Icon
        className="toned"
        data-tone={hasFailed ? 'fault' : tone}
        role="img"
        aria-label={KIND_NAMES[kind]}
      />
      <strong className="clip">{name}</strong>
      {hasFailed && <Badge tone="fault">failed</Badge>}
      {isInferred && (
        <Badge title="It names no action. This is the first that was sent after it.">inferred</Badge>
      )}
      {isUnattributed && (
        <Badge tone="warn" title="Several agents were on the tap, and it names none of them.">
          may be another agent’s
        </Badge>
      )}
      <span className="grow" />
      {endNs > startNs && <span className="muted">{formatDuration(endNs - startNs)}</span>}
    </span>
  );
}

/** Its bytes say what it is, and a few of them could declare gigabytes of pixels. */
function pictureUrl(base64: string): string | undefined {
  try {
    const { format } = compressedPicture(
      Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)),
    );
    return `data:image/${format};base64,${base64}`;
  } catch {
    return undefined;
  }
}

function PartView({ part }: { part: Part }) {
  const [isWhole, setWhole] = useState(false);
  const [url] = useState(() => (part.type === 'picture' ? pictureUrl(part.base64) : undefined));
  if (part.type === 'picture')
    return url ? (
      <img src={url} alt="A picture of the agent’s" />
    ) : (
      <p className="muted">A picture that was left out, or is neither JPEG nor PNG.</p>
    );
  return (
    <p data-part={part.type}>
      {'name' in part && part.name && <strong>{part.name} </strong>}
      {isWhole ? part.text : truncate(part.text, SHOWN_CHARACTERS)}
      {!isWhole && part.text.length > SHOWN_CHARACTERS && (
        <Button look="quiet" onClick={() => setWhole(true)}>
          Show all
        </Button>
      )}
    </p>
  );
}

export function Messages({ messages, showsRoles = true }: { messages: Message[]; showsRoles?: boolean }) {
  return messages.map(({ role, parts }, at) => (
    <div key={at} className="thought-message">
      {showsRoles && <span className="heading">{role}</span>}
      {parts.map((part, number) => (
        <PartView key={number} part={part} />
      ))}
    </div>
  ));
}

/** A record never changes, so it is asked for once. */
export function useContent(recordNs: number): Content | undefined {
  const { id } = useSourceInfo();
  const [found, setFound] = useState<{ recordNs: number; content: Content | undefined }>();
  useEffect(() => {
    let isCurrent = true;
    attempt(
      query(id, 'thought', { recordNs }, 'live').then(
        (content) => isCurrent && setFound({ recordNs, content }),
      ),
    );
    return () => void (isCurrent = false);
  }, [id, recordNs]);
  return found?.recordNs === recordNs ? found.content : undefined;
}

function Answer({ thought }: { thought: ListedThought }) {
  const output = useContent(thought.recordNs)?.output ?? [];
  return output.length > 0 ? <Messages messages={output} showsRoles={false} /> : <p>{thought.preview}</p>;
}

/** What came of each thought that led to an action. */
export function ThoughtList({ thoughts, total }: { thoughts: ListedThought[]; total: number }) {
  return (
    <ol className="stack thoughts" aria-label="Thoughts">
      {thoughts.map((thought) => (
        <li key={thought.recordNs}>
          <ThoughtHeading thought={thought} />
          {thought.kind === 'model' || thought.kind === 'note' ? (
            <Answer thought={thought} />
          ) : (
            thought.preview && <p data-part="tool_call">{thought.preview}</p>
          )}
        </li>
      ))}
      {total > thoughts.length && <li className="muted">And {inFigures(total - thoughts.length)} more.</li>}
    </ol>
  );
}
