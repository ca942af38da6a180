import './compare.css';
import { ChartLine, Equal, EqualNot, Ghost, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { findActionType } from '#shared/awp/manifest.ts';
import { driverChannel, shadowOf, type ShadowFacts } from '#shared/awp/shadow-extension.ts';
import { formatCount, formatTime } from '#shared/base/format.ts';
import { toPointer } from '#shared/base/json.ts';
import { numberPaths } from '#shared/base/number-paths.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { paramRows } from '#shared/control/approvals/params.ts';
import type { ActionRow, ComparedAction } from '#shared/model/comparison.ts';
import { goTo } from '../../sdk/cursor.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { plotSignals, type PanelProps } from '../../sdk/panel.ts';
import { query } from '../../sdk/query.ts';
import { sourceState, useManifest, useSession, useSource, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { EmbeddedViewer } from '../../sdk/views/EmbeddedViewer.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty, Loading, Note, ProblemNote } from '../../ui/messages.tsx';
import { briefParams, Params } from '../../ui/Params.tsx';
import { VirtualList } from '../../ui/VirtualList.tsx';
import { Side } from './ComparisonView.tsx';
import { ToleranceField, toleranceIn } from './ToleranceField.tsx';
import { useComparison } from './use-comparison.ts';

const MOST_PLOTTED_FIELDS = 8;

/** A comparison calls the two A and B. */
const named = (detail: string) =>
  detail.replace(/\b(in|only) A\b/g, '$1 the driver').replace(/\b(in|only) B\b/g, '$1 the shadow');

const brief = (action: ComparedAction | undefined) =>
  action ? briefParams(paramRows(action.params ?? '{}')) || 'sent' : 'not sent';

function Row({
  row,
  hasDriver,
  ...props
}: {
  row: ActionRow;
  hasDriver: boolean;
  'data-selected': boolean;
  onClick: () => void;
}) {
  const { type, a, b, differences } = row;
  const mark =
    differences.length > 0 ? (
      <EqualNot className="toned" data-tone="warn" role="img" aria-label="differs" />
    ) : (
      <Equal className="muted" />
    );
  return (
    <div className="list-row shadow-row" {...props}>
      {hasDriver ? mark : <Ghost className="muted" />}
      <span className="clip">{type}</span>
      {hasDriver ? (
        <span className={a ? 'clip' : 'clip muted'}>{brief(a)}</span>
      ) : (
        <span className="muted">{formatTime(b?.submittedNs ?? 0)}</span>
      )}
      <span className={b ? 'clip' : 'clip muted'}>{brief(b)}</span>
    </div>
  );
}

/** `channel` has its setpoints, if it takes any. */
function ActionPane({
  title,
  action,
  channel,
}: {
  title: string;
  action?: ComparedAction;
  channel?: string;
}) {
  return (
    <section className="panel compare-pane" aria-label={title}>
      <header className="toolbar">
        <strong className="clip grow">{title}</strong>
        {action && <Side action={action} />}
      </header>
      {action && channel ? (
        <div className="fill">
          <div className="panel" key={channel}>
            <EmbeddedViewer channel={channel} />
          </div>
        </div>
      ) : (
        <div className="fill scroll stack shadow-params">
          <p className="muted">
            {action ? `Sent at ${formatTime(action.submittedNs)}` : 'It sent no such action.'}
          </p>
          {action?.params && <Params rows={paramRows(action.params)} />}
          {action?.reason && <code className="muted">{action.reason}</code>}
        </div>
      )}
    </section>
  );
}

/** An observer is not told of the driver's actions, and sees only what comes of them. */
function WorldPane() {
  const [camera] = usePictureChannels();
  const granted = useSession()?.channels[0]?.channel;
  const channel = camera?.id ?? granted;
  return (
    <section className="panel compare-pane" aria-label="What the world did">
      <header className="toolbar">
        <strong className="clip">What the world did</strong>
        <span className="muted clip">{channel}</span>
      </header>
      <div className="fill">
        <div className="panel" key={channel}>
          {channel && <EmbeddedViewer channel={channel} />}
        </div>
      </div>
    </section>
  );
}

async function plotSetpoints(id: string, channel: string, hasDriver: boolean): Promise<void> {
  const view = await query(id, 'frame', { channel }, 'live');
  const paths = typeof view === 'object' ? numberPaths(tryDecodeJson(view.frame.payload)) : [];
  const channels = hasDriver ? [driverChannel(channel), channel] : [channel];
  const signals = paths
    .slice(0, MOST_PLOTTED_FIELDS)
    .flatMap((keys) => channels.map((each) => ({ channel: each, path: toPointer(keys) })));
  plotSignals(sourceState(id).dock, signals);
}

function ShadowRows({ rows, driver }: { rows: ActionRow[]; driver: ShadowFacts['driver'] }) {
  const { id } = useSourceInfo();
  const manifest = useManifest();
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const hasDriver = driver !== undefined;
  const [picked, pick] = useState(
    Math.max(
      0,
      rows.findIndex(({ differences }) => differences.length > 0),
    ),
  );
  const selected = selectedNs === undefined ? -1 : rows.findIndex(({ b }) => b?.submittedNs === selectedNs);
  // A row that only the driver has selects no action.
  const index = selected >= 0 && rows[picked]?.b ? selected : picked;
  const choose = (next: number) => {
    const { a, b, differences = [] } = rows[next] ?? {};
    pick(next);
    const timeNs = differences.find(({ at }) => at)?.at?.[1] ?? (b ?? a)?.submittedNs ?? 0;
    goTo(id, { timeNs, action: b && { submittedNs: b.submittedNs, id: b.id } });
  };
  const row = rows[index];
  const channel = row && manifest && findActionType(manifest, row.type)?.command_channel;
  const differing = rows.filter(({ differences }) => differences.length > 0).length;
  const actions = formatCount(rows.length, 'action');
  return (
    <div className="fill compare">
      <div className="compare-summary">
        <Note tone={!hasDriver ? 'muted' : differing > 0 ? 'warn' : 'good'}>
          <div className="row">
            <p className="grow">
              {hasDriver ? (
                <>
                  <strong>
                    {differing > 0
                      ? `It differs from ${driver} in ${differing} of ${actions}.`
                      : `It would have done as ${driver} did, in ${actions}.`}
                  </strong>{' '}
                  {row?.differences.map(({ detail }) => `${row.type}: ${named(detail)}.`).join(' ')}
                </>
              ) : (
                'An observer is not told of the driver’s actions, so only their effects are shown.'
              )}
            </p>
            {channel && (
              <Button icon={ChartLine} onClick={() => attempt(plotSetpoints(id, channel, hasDriver))}>
                Plot the setpoints
              </Button>
            )}
          </div>
        </Note>
      </div>
      <div className="panel">
        <div className="list-row shadow-row heading">
          <span />
          <span>Action</span>
          <span>{hasDriver ? 'Driver' : 'Sent'}</span>
          <span>Shadow</span>
        </div>
        <VirtualList label="Shadow actions" count={rows.length} activeIndex={index} onActiveIndex={choose}>
          {(at) =>
            rows[at] && (
              <Row
                row={rows[at]}
                hasDriver={hasDriver}
                data-selected={at === index}
                onClick={() => choose(at)}
              />
            )
          }
        </VirtualList>
      </div>
      {hasDriver ? (
        <ActionPane title="The driver" action={row?.a} channel={channel && driverChannel(channel)} />
      ) : (
        <WorldPane />
      )}
      <ActionPane title="The shadow" action={row?.b} channel={channel} />
    </div>
  );
}

function ShadowComparison({ shadow: { driver }, params, setParams }: PanelProps & { shadow: ShadowFacts }) {
  const source = useSourceInfo();
  const [round, setRound] = useState(0);
  const tolerance = toleranceIn(params);
  const { key, comparison, latest, problem } = useComparison(
    source,
    { isAgainstDriver: true, tolerance },
    round,
  );
  return (
    <>
      <div className="toolbar">
        <span className="muted clip grow">
          What this agent would have done, beside what {driver ?? 'the driver'} did
        </span>
        {driver !== undefined && (
          <ToleranceField
            value={tolerance}
            fallback={latest?.tolerance}
            onChange={(next) => setParams({ tolerance: next })}
          />
        )}
        <IconButton icon={RefreshCw} label="Compare again" onClick={() => setRound(round + 1)} />
      </div>
      {problem && <ProblemNote problem={problem} />}
      {!problem && !comparison && <Loading>Comparing…</Loading>}
      {comparison?.rows.length === 0 && (
        <Empty icon={Ghost} title="No actions">
          The agent sent none in this run.
        </Empty>
      )}
      {comparison && comparison.rows.length > 0 && (
        <ShadowRows key={key} rows={comparison.rows} driver={driver} />
      )}
    </>
  );
}

/** What the agent of a shadow run would have done, beside what was done. */
export default function ShadowPanel(props: PanelProps) {
  const shadow = shadowOf(useManifest());
  if (shadow) return <ShadowComparison shadow={shadow} {...props} />;
  return (
    <Empty icon={Ghost} title="This is not a shadow run">
      To see what another agent would have done here, give it this source with <code>awp-studio shadow</code>,
      and open what that records.
    </Empty>
  );
}
