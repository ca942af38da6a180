import { History, Pause, Radio } from 'lucide-react';
import { useState } from 'react';
import { hasEnded, type ActionView } from '#shared/api/queries.ts';
import { query, useWatch } from '../state/query.ts';
import { useSource, useSourceInfo } from '../state/source.ts';
import { ACTION_LOOK } from '../ui/action-look.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { formatTime } from '#shared/format.ts';
import { Badge } from '../ui/messages.tsx';
import { shortcutLabel, SHORTCUTS } from './commands.ts';
import { seek, togglePause } from './cursor.ts';

const SHOWN_ACTIONS = 100;

/** The cursor, over the whole of a source and its latest actions. */
export function Timeline() {
  const { id, status } = useSourceInfo();
  const cursor = useSource((state) => state.cursor);
  const atNs = useSource(({ moment }) => moment?.atNs ?? 0);
  const tick = useSource(({ moment }) => moment?.tick);
  const selectedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const [{ endNs, actions }, setWhole] = useState({ endNs: 1, actions: [] as ActionView[] });

  // Unlike a panel, this shows what lies after the cursor too.
  useWatch('timeline', { on: 'anything', intervalMs: 250 }, async () => {
    const [moment, all] = await Promise.all([
      query(id, 'moment', {}, 'live'),
      query(id, 'actions', { limit: SHOWN_ACTIONS }, 'live'),
    ]);
    setWhole({ endNs: moment.atNs, actions: all.actions });
    return true;
  });

  const isLive = cursor === 'live';
  const percent = (timeNs: number) => `${(100 * Math.min(timeNs, endNs)) / endNs}%`;
  return (
    <footer className="timeline" data-past={!isLive}>
      {isLive ? (
        <IconButton
          icon={Pause}
          label={`Pause the view (${shortcutLabel(SHORTCUTS.pause)})`}
          onClick={() => togglePause(id)}
        />
      ) : (
        <Button look="primary" icon={Radio} onClick={() => togglePause(id)}>
          Go live
        </Button>
      )}
      <span className="mono">{formatTime(atNs)}</span>
      {!isLive && (
        <Badge tone="warn" icon={History}>
          PAST
        </Badge>
      )}
      {isLive &&
        (status.phase === 'open' ? (
          <Badge tone="good" icon={Radio}>
            LIVE
          </Badge>
        ) : (
          <Badge>OFFLINE</Badge>
        ))}
      {tick !== undefined && <span className="muted">tick {tick}</span>}
      <div className="timeline-track">
        {actions.map(({ submittedNs, latest }) => (
          <span
            key={submittedNs}
            data-tone={ACTION_LOOK[latest.state].tone}
            data-selected={submittedNs === selectedNs}
            style={{
              left: percent(submittedNs),
              width: percent((hasEnded(latest) ? latest.timeNs : endNs) - submittedNs),
            }}
          />
        ))}
        <input
          type="range"
          aria-label="Time cursor"
          aria-valuetext={formatTime(atNs)}
          min={0}
          max={Math.ceil(endNs / 1e8)}
          value={isLive ? Math.ceil(endNs / 1e8) : cursor / 1e8}
          onChange={({ target }) => seek(id, Math.min(endNs, target.valueAsNumber * 1e8))}
        />
      </div>
      <span className="mono muted">{formatTime(endNs).slice(0, -4)}</span>
    </footer>
  );
}
