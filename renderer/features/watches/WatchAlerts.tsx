import { useEffect, useEffectEvent, useState } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import { formatTime } from '#shared/base/format.ts';
import type { WatchAlert } from '#shared/data/watch.ts';
import { goTo } from '../../sdk/cursor.ts';
import { notify } from '../../sdk/notify.ts';
import { showSource } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Note } from '../../ui/messages.tsx';
import { ToastItem } from '../../ui/ToastItem.tsx';

const SHOWN_ALERTS = 3;

function Alert({
  alert: { source, name, timeNs },
  world,
  onDismiss,
}: {
  alert: WatchAlert;
  world: string;
  onDismiss: () => void;
}) {
  const body = `On ${world}, from ${formatTime(timeNs)}.`;
  const raise = useEffectEvent(() => notify(`Watch: ${name}`, body));
  useEffect(() => raise(), []);
  const show = () => {
    showSource(source);
    goTo(source, { timeNs });
    onDismiss();
  };
  return (
    <ToastItem duration={Infinity} onDismiss={onDismiss}>
      <Note tone="warn">
        <strong>Watch: {name}</strong>
        <p>{body}</p>
        <div className="row">
          <Button onClick={show}>Show the moment</Button>
        </div>
      </Note>
    </ToastItem>
  );
}

/** The newest alert of each watch stays until it is dismissed, since the operator may have been away. */
export function WatchAlerts({ engine: { watchAlerts: alerts, sources } }: { engine: EngineState }) {
  const [dismissed, setDismissed] = useState(() => alerts.map(({ number }) => number));
  const newest = new Map(alerts.map((alert) => [`${alert.source} ${alert.name}`, alert]));
  return [...newest.values()]
    .filter(({ number }) => !dismissed.includes(number))
    .sort((a, b) => a.number - b.number)
    .slice(-SHOWN_ALERTS)
    .map((alert) => {
      const world = sources.find(({ id }) => id === alert.source)?.name;
      const dismiss = () => setDismissed([...dismissed, alert.number]);
      return world !== undefined && <Alert key={alert.number} {...{ alert, world }} onDismiss={dismiss} />;
    });
}
