import type { ApprovalCard, ParamRow } from '#shared/control/approvals/inbox.ts';
import { formatCount } from '#shared/base/format.ts';
import type { Decision, Latitude } from '#shared/data/decision.ts';
import { Checkbox, Labelled, NumberInput, Select } from '../../ui/inputs.tsx';
import { Note } from '../../ui/messages.tsx';

type Typed = number | string | undefined;

export interface StandingDraft {
  minutes: Typed;
  latitude: Record<string, 'any' | { min: Typed; max: Typed } | undefined>;
}

const MAX_LISTED_PARAMS = 40;
const MAX_VALUE_LENGTH = 12;

const numberOf = (typed: Typed) => (typeof typed === 'number' ? typed : NaN);

export function readStanding({ minutes, latitude }: StandingDraft): NonNullable<Decision['standing']> {
  const given: Latitude = {};
  for (const [path, room] of Object.entries(latitude))
    if (room) given[path] = room === 'any' ? room : { min: numberOf(room.min), max: numberOf(room.max) };
  return { latitude: given, durationMs: numberOf(minutes) * 60_000 };
}

function Room({
  row: { path, text, unit },
  room,
  onChange,
}: {
  row: ParamRow;
  room: StandingDraft['latitude'][string];
  onChange: (room: StandingDraft['latitude'][string]) => void;
}) {
  const value = Number(text);
  const rooms = { exact: undefined, range: { min: value, max: value }, any: 'any' } as const;
  const options = [
    {
      value: 'exact' as const,
      label: `exactly ${text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH - 1)}…` : text}`,
    },
    ...(Number.isNaN(value) ? [] : [{ value: 'range' as const, label: 'between' }]),
    { value: 'any' as const, label: 'anything' },
  ];
  return (
    <li>
      <code>{path}</code>
      <Select
        label={`${path} may be`}
        options={options}
        value={typeof room === 'object' ? 'range' : (room ?? 'exact')}
        onChange={(kind) => onChange(rooms[kind])}
      />
      {typeof room === 'object' && (
        <span className="row">
          <NumberInput
            aria-label={`${path} at least`}
            unit={unit}
            value={room.min}
            onChange={(min) => onChange({ ...room, min })}
          />
          <NumberInput
            aria-label={`${path} at most`}
            unit={unit}
            value={room.max}
            onChange={(max) => onChange({ ...room, max })}
          />
        </span>
      )}
    </li>
  );
}

/** The form opens at the foot of the card, and its warning must be seen before it is approved. */
const reveal = (form: HTMLElement | null) => form?.scrollIntoView({ block: 'start' });

/** Builds a standing approval from this request's own params. */
export function StandingForm({
  card,
  draft,
  onChange,
}: {
  card: ApprovalCard;
  draft?: StandingDraft;
  onChange: (draft?: StandingDraft) => void;
}) {
  return (
    <>
      <Checkbox
        checked={draft !== undefined}
        onChange={(isOn) => onChange(isOn ? { minutes: 10, latitude: {} } : undefined)}
      >
        Also approve later requests like this one
      </Checkbox>
      {draft && (
        <div ref={reveal} className="stack standing-form">
          <Note tone="warn">{card.standingWarning}</Note>
          <ul className="standing-rooms">
            {card.params.slice(0, MAX_LISTED_PARAMS).map((row, index) => (
              <Room
                key={index}
                row={row}
                room={draft.latitude[row.path]}
                onChange={(room) => onChange({ ...draft, latitude: { ...draft.latitude, [row.path]: room } })}
              />
            ))}
          </ul>
          {card.params.length > MAX_LISTED_PARAMS && (
            <p className="muted">
              The other {formatCount(card.params.length - MAX_LISTED_PARAMS, 'value')} must be exactly the
              same.
            </p>
          )}
          <Labelled
            label={card.deadline.clock === 'simulated' ? 'Expires after, in simulated time' : 'Expires after'}
          >
            <NumberInput
              unit="min"
              value={draft.minutes}
              onChange={(minutes) => onChange({ ...draft, minutes })}
            />
          </Labelled>
        </div>
      )}
    </>
  );
}
