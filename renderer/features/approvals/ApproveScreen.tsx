import './approve.css';
import { Hand, Inbox, Plus } from 'lucide-react';
import { useState } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import { Button } from '../../ui/Button.tsx';
import { Empty } from '../../ui/messages.tsx';
import { Boundary } from '../../ui/Boundary.tsx';
import { DutyForm } from './DutyForm.tsx';
import { Evidence } from './Evidence.tsx';
import { InboxList, type Choice } from './InboxList.tsx';
import { RequestCard } from './RequestCard.tsx';
import { SettledCard } from './Settled.tsx';
import { WorldTile } from './WorldTile.tsx';

/**
 * Which request is in front. One that arrives never displaces it. After the operator's own decision the most urgent
 * follows; one that expires while others wait stays, so that a key meant for it reaches no other.
 */
function useChoice({ cards, recent }: EngineState['approvals']) {
  const [choice, setChoice] = useState<Choice & { yields?: boolean }>();
  const card = cards.find(({ key }) => key === choice?.key);
  const [first] = cards;
  if (first && !card && (!choice || choice.yields)) setChoice({ key: first.key });
  if (!first && choice && !choice.yields) setChoice({ ...choice, yields: true });
  const record = recent.find(({ key }) => key === choice?.key) ?? choice?.record;
  return { card, record, key: choice?.key, setChoice };
}

/** The Approve workspace. Unlike the others it is over all worlds. */
export function ApproveScreen({ studio }: { studio: EngineState }) {
  const { approvals } = studio;
  const { card, record, key, setChoice } = useChoice(approvals);
  const [form, setForm] = useState<{ url?: string }>();
  const itsWorld = approvals.worlds.find(({ world }) => world === card?.world);
  const isOnDuty = approvals.worlds.length > 0;
  return (
    <main className="fill approve" data-deciding={card !== undefined} data-has-form={form !== undefined}>
      <InboxList approvals={approvals} chosenKey={key} onChoose={setChoice} />
      {card ? (
        <RequestCard
          key={card.key}
          card={card}
          approver={itsWorld}
          onDecided={(made) =>
            setChoice((now) => (now?.key === made.key ? { key: made.key, yields: true } : now))
          }
        />
      ) : record ? (
        <SettledCard record={record} />
      ) : isOnDuty ? (
        <div className="panel">
          <Empty icon={Inbox} title="No request is waiting">
            The next one appears here, beside what its agent saw.
          </Empty>
        </div>
      ) : (
        <div className="panel off-duty">
          <Empty icon={Hand} title="You are not on duty">
            Give a world’s approver token, and its requests come here.
          </Empty>
          <DutyForm studio={studio} onStarted={() => setForm(undefined)} />
        </div>
      )}
      {card && (
        <div className="panel">
          <Boundary key={card.world}>
            <Evidence card={card} approver={itsWorld} />
          </Boundary>
        </div>
      )}
      <ul className="scroll tiles" aria-label="Worlds on duty">
        {approvals.worlds.map((world) => (
          <WorldTile
            key={world.world}
            approver={world}
            waiting={approvals.cards.filter((each) => each.world === world.world).length}
            onChangeToken={() => setForm({ url: world.url })}
          />
        ))}
        {form ? (
          <li className="card tile duty-form">
            <DutyForm
              key={form.url}
              studio={studio}
              initialUrl={form.url}
              onCancel={() => setForm(undefined)}
              onStarted={() => setForm(undefined)}
            />
          </li>
        ) : (
          <li>
            <Button icon={Plus} onClick={() => setForm({})}>
              {isOnDuty ? 'Another world' : 'Go on duty…'}
            </Button>
          </li>
        )}
      </ul>
    </main>
  );
}
