import type { SessionFacts } from '#shared/model/moment.ts';
import './explorer.css';
import { Bot, ChevronRight, FileQuestion, Hand, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatDuration, words } from '#shared/base/format.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { composeAction } from '../../sdk/draft.ts';
import { useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { EnvelopeFacts } from '../../ui/EnvelopeFacts.tsx';
import { Badge, Empty, Facts, Loading } from '../../ui/messages.tsx';
import { ChannelList } from './ChannelList.tsx';
import { TopicList } from './TopicList.tsx';

const milliseconds = (ms: number | undefined) => (ms === undefined ? undefined : formatDuration(ms * 1e6));
const MAX_LISTED = 100;

function listed(names: string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return (names.slice(0, MAX_LISTED).join(', ') || 'none') + more;
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <details className="explorer-section" open>
      <summary className="heading">
        <ChevronRight />
        {title}
      </summary>
      {children}
    </details>
  );
}

export default function ExplorerPanel() {
  const { id, control, file } = useSourceInfo();
  const manifest = useManifest();
  const session = useSession();
  const hasNoManifest = useSource(({ moment }) => moment !== undefined && moment.manifestNs === undefined);
  if (!manifest)
    return hasNoManifest ? (
      <Empty icon={FileQuestion} title="No manifest">
        Up to this time, the source does not say what the world offers.
      </Empty>
    ) : (
      <Loading />
    );
  if (isForeign(file)) return <TopicList channels={manifest.observation_channels} />;
  return (
    <div className="fill scroll">
      <Section title="Embodiments">
        {manifest.embodiments.map(({ id: name, kind, description, shared_control, arbitration }) => (
          <div key={name} className="explorer-row" title={description}>
            <Bot className="muted" />
            <span className="clip">{name}</span>
            <span className="muted clip grow">{words(kind)}</span>
            {shared_control && <Badge title={arbitration}>shared</Badge>}
            {session?.embodiments.includes(name) && (
              <Badge tone="accent">{control ? 'yours' : 'this agent'}</Badge>
            )}
          </div>
        ))}
      </Section>
      <Section title="Channels">
        <ChannelList manifest={manifest} />
      </Section>
      <Section title="Action types">
        {manifest.action_schemas.map(({ type, duration, description, requires_approval }) => {
          const isGranted = session?.actionTypes.includes(type) ?? false;
          return (
            <button
              key={type}
              type="button"
              className="explorer-row"
              disabled={!isGranted}
              title={[description, !isGranted && 'Not granted to this session.'].filter(Boolean).join('\n')}
              onClick={() => composeAction(id, type)}
            >
              <Zap className="muted" />
              <span className="clip grow">{type}</span>
              {requires_approval ? (
                <Badge tone="warn" icon={Hand}>
                  approval
                </Badge>
              ) : (
                <span className="muted">{duration}</span>
              )}
            </button>
          );
        })}
      </Section>
      <Section title="Safety policy">
        <SafetyPolicy manifest={manifest} session={session} />
      </Section>
      <Section title="Grants">{session && <Grants session={session} />}</Section>
    </div>
  );
}

function SafetyPolicy({
  manifest: { safety_policy: policy },
  session,
}: {
  manifest: WorldManifest;
  session: SessionFacts | undefined;
}) {
  return (
    <div className="stack explorer-facts">
      <Facts
        facts={{
          'E-stop':
            session?.eStop === 'engaged' ? (
              <Badge tone="fault">engaged</Badge>
            ) : (
              (session?.eStop ?? 'unknown')
            ),
          'On a fault': policy.safe_state && words(policy.safe_state.behavior),
          Watchdog: milliseconds(policy.safe_state?.watchdog_ms),
          'Oldest basis': milliseconds(policy.max_basis_age_ms),
          'Approval wait': milliseconds(policy.approval_timeout_ms),
          Standing: policy.standing_approvals && 'approvals allowed',
          Redacted: policy.audit?.redact_paths && listed(policy.audit.redact_paths),
        }}
      />
      {policy.envelopes.map((envelope, index) => (
        <EnvelopeFacts key={index} envelope={envelope} />
      ))}
    </div>
  );
}

function Grants({ session }: { session: SessionFacts }) {
  return (
    <div className="explorer-facts">
      <Facts
        facts={{
          Session: <code>{session.id}</code>,
          Embodiments: listed(session.embodiments),
          Actions: listed(session.actionTypes),
          Channels: listed(session.channels.map(({ channel }) => channel)),
          Admin: listed(session.admin),
        }}
      />
    </div>
  );
}
