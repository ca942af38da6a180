import type { HealthSecond } from '#shared/model/moment.ts';
import './health.css';
import { Activity } from 'lucide-react';
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { formatTime } from '#shared/base/format.ts';
import { useQuery } from '../../sdk/query.ts';
import { useManifest, useSession } from '../../sdk/source.ts';
import { seriesToken } from '../../ui/colors.ts';
import { Empty, Loading } from '../../ui/messages.tsx';
import { listMetrics, type Metric } from './metrics.ts';

const SECONDS = 60;
/** Pings may be five seconds apart. */
const RECENT_SECONDS = 6;
const MAX_LINES = 16;
const TICK = { fill: 'var(--muted)', fontSize: 10.5 };
const TOOLTIP_STYLE = {
  background: 'var(--panel)',
  border: '1px solid var(--line-strong)',
  borderRadius: 6,
  padding: '4px 8px',
  fontSize: 11,
};

const colorOf = (index: number) => `var(--${seriesToken(index)})`;
const DASHES = ['none', '6 2', '2 2', '8 2 2 2', '3 5', '10 4', '1 4', '6 2 1 2 1 2'];
/** The ninth line has the first one's colour, and so takes another dash. */
const dashOf = (index: number) => DASHES[(index + Math.floor(index / DASHES.length)) % DASHES.length];
const clock = (timeNs: number) => formatTime(timeNs).slice(0, -4);

export default function HealthPanel() {
  const seconds = useQuery('health', { seconds: SECONDS }, { on: 'anything', intervalMs: 1000 });
  const session = useSession();
  const policy = useManifest()?.safety_policy;
  if (!seconds) return <Loading />;
  if (seconds.length < 2)
    return (
      <Empty icon={Activity} title="Nothing measured yet">
        The charts begin after two seconds.
      </Empty>
    );

  const isStreaming = session?.mode === 'streaming';
  const watchdogMs =
    isStreaming && session.embodiments.length > 0 ? policy?.safe_state?.watchdog_ms : undefined;
  const all = [...new Set(seconds.flatMap((second) => Object.keys(second.channels)))];
  const channels = all.slice(0, MAX_LINES);
  return (
    <>
      <div className="fill scroll health" tabIndex={0}>
        {all.length > MAX_LINES && (
          <p className="muted" style={{ gridColumn: '1 / -1' }}>
            The first {MAX_LINES} of {all.length} channels are charted. The Explorer has the rate and gaps of
            each.
          </p>
        )}
        {listMetrics(seconds, channels, watchdogMs)
          .filter((metric) => isStreaming || !metric.isStreamingOnly)
          .map((metric, index) => (
            <MetricChart key={index} metric={metric} seconds={seconds} channels={channels} />
          ))}
      </div>
      <Legend names={channels} />
    </>
  );
}

function Legend({ names }: { names: string[] }) {
  return (
    <ul className="muted health-legend">
      {names.map((name, index) => (
        <li key={name}>
          <svg width={20} height={2} aria-hidden>
            <path d="M0 1h20" stroke={colorOf(index)} strokeWidth={2} strokeDasharray={dashOf(index)} />
          </svg>
          {name}
        </li>
      ))}
    </ul>
  );
}

function MetricChart({
  metric: { title, format, read, isPerChannel },
  seconds,
  channels,
}: {
  metric: Metric;
  seconds: HealthSecond[];
  channels: string[];
}) {
  const rows = seconds.map((second) => ({ timeNs: second.timeNs, values: read(second) }));
  const names = isPerChannel ? channels : [...new Set(rows.flatMap(({ values }) => Object.keys(values)))];
  const latest = rows
    .slice(-RECENT_SECONDS)
    .map(({ values }) => Object.values(values).filter((value) => value !== undefined))
    .findLast((values) => values.length > 0);
  return (
    <figure aria-label={title}>
      <figcaption className="row">
        <span className="clip grow">{title}</span>
        <span className="muted">
          {latest
            ? `${new Set(latest).size > 1 ? 'up to ' : ''}${format(Math.max(...latest))} now`
            : 'no samples'}
        </span>
      </figcaption>
      <LineChart
        responsive
        width="100%"
        className="health-chart"
        data={rows}
        margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke="var(--line)" vertical={false} />
        <XAxis
          dataKey="timeNs"
          tickFormatter={clock}
          tick={TICK}
          minTickGap={40}
          height={22}
          tickMargin={6}
          axisLine={false}
          tickLine={false}
        />
        <YAxis
          tickFormatter={format}
          tick={TICK}
          tickCount={3}
          width={60}
          allowDecimals={false}
          axisLine={false}
          tickLine={false}
        />
        <Tooltip
          isAnimationActive={false}
          contentStyle={TOOLTIP_STYLE}
          itemStyle={{ padding: 0 }}
          wrapperStyle={{ zIndex: 1 }}
          labelFormatter={(timeNs) => clock(Number(timeNs))}
          formatter={(value) => format(Number(value))}
        />
        {names.map((name, index) => (
          <Line
            key={name}
            name={name || title}
            dataKey={({ values }: (typeof rows)[number]) => values[name]}
            stroke={colorOf(index)}
            strokeWidth={1.5}
            strokeDasharray={dashOf(index)}
            dot={false}
            connectNulls={!isPerChannel}
            isAnimationActive={false}
          />
        ))}
      </LineChart>
      {!isPerChannel && names.length > 0 && names[0] !== '' && <Legend names={names} />}
    </figure>
  );
}
