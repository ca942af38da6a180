import './actions.css';
import { Eye, Lock } from 'lucide-react';
import { useMemo } from 'react';
import { GAME_CHANNELS, orderKindsOf } from '#shared/awp/game-extension.ts';
import { chooseAgain } from '../../sdk/sessions.ts';
import { useManifest, useSession, useSourceInfo } from '../../sdk/source.ts';
import { Button } from '../../ui/Button.tsx';
import { Empty, Loading } from '../../ui/messages.tsx';
import { ActionList } from './ActionList.tsx';
import { Composer } from './Composer.tsx';
import { OrderComposer } from './OrderComposer.tsx';
import { TickControls } from './TickControls.tsx';

export default function ActionsPanel() {
  const source = useSourceInfo();
  const manifest = useManifest();
  const session = useSession();
  const kinds = useMemo(() => manifest && orderKindsOf(manifest), [manifest]);
  if (!source.control) return <ActionList isOwn={false} />;
  if (!manifest || !session) return <Loading>No session had opened by this time.</Loading>;

  const isObserver = session.embodiments.length === 0;
  const hasScene = session.channels.some(({ channel }) => channel === GAME_CHANNELS.scene);
  const change = <Button onClick={() => chooseAgain(source)}>Change role…</Button>;
  return (
    <>
      <div className="composer">
        {isObserver ? (
          <Empty icon={Eye} title="You are observing" action={change}>
            An observer cannot act, and AWP shows it nothing of other agents’ actions.
          </Empty>
        ) : session.actionTypes.length === 0 ? (
          <Empty icon={Lock} title="No action was granted" action={change}>
            The world gave this session its embodiment, and no action type.
          </Empty>
        ) : kinds?.size && hasScene && !source.control.status.probe ? (
          <OrderComposer manifest={manifest} session={session} kinds={kinds} />
        ) : (
          <Composer manifest={manifest} session={session} />
        )}
      </div>
      {!isObserver && session.mode === 'lockstep' && <TickControls manifest={manifest} />}
      <ActionList isOwn isObserver={isObserver} />
    </>
  );
}
