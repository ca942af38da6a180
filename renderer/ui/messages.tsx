import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Problem } from '#shared/base/problem.ts';

export type Tone = 'muted' | 'accent' | 'good' | 'warn' | 'fault' | 'violet' | 'teal';

export function Badge({
  tone = 'muted',
  icon: Icon,
  title,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

const NOTE_ICONS: Partial<Record<Tone, LucideIcon>> = {
  fault: CircleAlert,
  warn: TriangleAlert,
  good: CircleCheck,
};

export function Note({ tone = 'muted', children }: { tone?: Tone; children: ReactNode }) {
  const Icon = NOTE_ICONS[tone] ?? Info;
  return (
    <div className="note" data-tone={tone} role={tone === 'fault' ? 'alert' : 'note'}>
      <Icon />
      <div className="stack grow">{children}</div>
    </div>
  );
}

/** What happened, the code, and what to do next. */
export function ProblemNote({ problem, children }: { problem: Problem; children?: ReactNode }) {
  const { kind, title, code, detail, violations = [], advice } = problem;
  return (
    <Note tone={kind === 'needs-consent' ? 'warn' : 'fault'}>
      <strong>{title}</strong>
      {code && <code className="muted">{code}</code>}
      {detail && <p>{detail}</p>}
      {violations.length > 0 && (
        <ul tabIndex={0}>
          {violations.map(({ path, message }, index) => (
            <li key={index}>
              <code>{path || '/'}</code> {message}
            </li>
          ))}
        </ul>
      )}
      {advice && <p className="muted">{advice}</p>}
      {children}
    </Note>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
  action,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ children = 'Loading…' }: { children?: ReactNode }) {
  return (
    <div className="empty" role="status">
      <LoaderCircle className="spin" />
      <p>{children}</p>
    </div>
  );
}

/** Names and values in two columns; a value that is absent leaves its row out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined && value !== false);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
