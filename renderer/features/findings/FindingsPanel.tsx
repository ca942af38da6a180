import './findings.css';
import { CircleAlert, ShieldCheck, SkipForward, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { formatTime } from '#shared/base/format.ts';
import { inFigures, LIMITS } from '#shared/base/limits.ts';
import type { FindingGroup } from '#shared/model/finding.ts';
import { cursorNs, goTo } from '../../sdk/cursor.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { sourceState, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Badge, Empty, Loading } from '../../ui/messages.tsx';
import { findingSections } from './sections.ts';

const SIDES = { agent: 'the agent', world: 'the world', log: 'the file' };
const SAMPLED = 'JSON payloads are sampled while they are recorded. The check command examines every one.';

function FindingRow({ finding, isPast }: { finding: FindingGroup; isPast: boolean }) {
  const { id } = useSourceInfo();
  const { rule, severity, side, title, detail, advice, timeNs, line, count } = finding;
  const isAhead = useSource(({ cursor }) => cursor !== 'live' && cursor < timeNs);
  const Icon = severity === 'error' ? CircleAlert : TriangleAlert;
  const goToNext = async () => {
    const nextNs = await query(
      id,
      'occurrence',
      { id: finding.id, afterNs: cursorNs(sourceState(id)) },
      'live',
    );
    goTo(id, { timeNs: nextNs ?? timeNs });
  };
  return (
    <li className="finding" data-ahead={isAhead}>
      <Icon
        className="toned"
        data-tone={isPast ? 'muted' : severity === 'error' ? 'fault' : 'warn'}
        aria-label={severity}
      />
      <div>
        <div className="row">
          <strong>{title}</strong>
          <code className="muted">{rule}</code>
          <Badge>{SIDES[side]}</Badge>
        </div>
        <p>{detail}</p>
        <p className="muted">{advice}</p>
      </div>
      <div className="row">
        <Button title="Go to the record" onClick={() => goTo(id, { timeNs })}>
          {line === undefined ? formatTime(timeNs) : `line ${line}`}
        </Button>
        {count > 1 && (
          <Button icon={SkipForward} title="Go to the next repeat" onClick={() => attempt(goToNext())}>
            {count} times
          </Button>
        )}
      </div>
    </li>
  );
}

/** Every finding of the source, so that each can be gone to. Those after the cursor are set apart. */
export default function FindingsPanel() {
  const { id, file } = useSourceInfo();
  const sessions = useSource(({ extent }) => extent?.sessions) ?? [];
  const samplesPayloads = useSource(({ extent }) => extent?.samplesPayloads);
  const [findings, setFindings] = useState<FindingGroup[]>();
  useWatch('findings', { on: 'anything', intervalMs: 500, ignoresCursor: true }, async () =>
    setFindings(await query(id, 'findings', { limit: LIMITS.listedFindings }, 'live')),
  );
  if (!findings) return <Loading />;
  if (findings.length === 0)
    return (
      <Empty icon={ShieldCheck} title="No findings">
        No rule of the protocol was broken, as far as this source can show. {samplesPayloads && SAMPLED}
      </Empty>
    );
  const sections = findingSections(findings, sessions, !file);
  const hasHeadings = sections.length > 1 || sessions.length > 1;
  return (
    <div className="fill scroll" role="group" aria-label="Findings">
      {sections.map(({ key, title, isPast, findings: listed }) => (
        <section key={key}>
          {hasHeadings && (
            <div className="row heading finding-heading">
              <span className="clip">{title}</span>
              {isPast && <Badge>earlier</Badge>}
            </div>
          )}
          {listed.length === 0 ? (
            <p className="muted finding-note">No findings in this session.</p>
          ) : (
            <ul aria-label={title}>
              {listed.map((finding) => (
                <FindingRow key={finding.id} {...{ finding, isPast }} />
              ))}
            </ul>
          )}
        </section>
      ))}
      {findings.length === LIMITS.listedFindings && (
        <p className="muted finding-note">
          Only the newest {inFigures(LIMITS.listedFindings)} are listed. <code>awp-studio check</code> lists
          them all.
        </p>
      )}
      {samplesPayloads && <p className="muted finding-note">{SAMPLED}</p>}
    </div>
  );
}
