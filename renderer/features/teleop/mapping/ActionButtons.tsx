import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { findActionType } from '#shared/awp/manifest.ts';
import { isObject } from '#shared/base/json.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { INPUT_CHUNK, type ActionButton } from '#shared/control/teleop/mapping.ts';
import { clashWithDrive } from '#shared/control/teleop/review.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { useControlFacts } from '../../../sdk/control.ts';
import { IconButton } from '../../../ui/Button.tsx';
import { Select, TextInput } from '../../../ui/inputs.tsx';
import { Badge } from '../../../ui/messages.tsx';
import { Binding, replaced, type Editing } from './editors.tsx';

const CLASHES = {
  preempts: 'Preempts the drive',
  waits: 'Waits for the drive to end',
  'is-refused': 'Refused while driving',
};

const nameOf = ({ embodiment, type }: Pick<ActionButton, 'embodiment' | 'type'>) => `${embodiment} · ${type}`;

function Params({
  label,
  params,
  onChange,
}: {
  label: string;
  params: object;
  onChange: (params: ActionButton['params']) => void;
}) {
  const [typed, setTyped] = useState<{ text: string; isValid: boolean }>();
  const change = (text: string) => {
    const value = tryDecodeJson(new TextEncoder().encode(text));
    setTyped({ text, isValid: isObject(value) });
    if (isObject(value)) onChange(value);
  };
  return (
    <TextInput
      className="mono mapping-params"
      aria-label={label}
      aria-invalid={typed?.isValid === false}
      value={typed?.text ?? JSON.stringify(params)}
      onChange={change}
      onBlur={() => setTyped(undefined)}
    />
  );
}

/** Buttons that submit an action, under the same dead-man as the drive. */
export function ActionButtons({ mapping, manifest, edit }: Editing) {
  // After a takeover the gripper is in another session of the same world.
  const held = useControlFacts().own.flatMap(heldBy);
  const { actions } = mapping;
  const group = manifest.embodiments.find(({ id }) => id === mapping.embodiment)?.multi_bind_group;
  const offered = manifest.embodiments
    .filter(({ id, multi_bind_group }) => id === mapping.embodiment || (group && multi_bind_group === group))
    .flatMap(({ id, action_types }) => action_types.map((type) => ({ embodiment: id, type })))
    .filter(({ type }) => type !== INPUT_CHUNK && findActionType(manifest, type)?.duration !== 'streaming');
  const [first] = offered;
  return (
    <>
      <div className="row">
        <h3 className="heading">Action buttons</h3>
        <IconButton
          icon={Plus}
          label="Bind an action"
          disabled={!first}
          onClick={() => first && edit({ actions: [...actions, { ...first, buttons: [], params: {} }] })}
        />
      </div>
      {actions.map((action, at) => {
        const change = (next: Partial<ActionButton>) => edit({ actions: replaced(actions, at, next) });
        const clash = clashWithDrive(action, mapping, manifest);
        const label = `Action ${at + 1}`;
        return (
          <div key={at} className="row">
            <Select
              label={label}
              options={[...new Set([...offered, action].map(nameOf))]}
              value={nameOf(action)}
              onChange={(name) => change({ ...offered.find((each) => nameOf(each) === name), params: {} })}
            />
            <Params
              label={`${label} params`}
              params={action.params}
              onChange={(params) => change({ params })}
            />
            <Binding
              label={`${label} buttons`}
              buttons={action.buttons}
              onChange={(buttons) => change({ buttons })}
            />
            {clash && <Badge tone="warn">{CLASHES[clash]}</Badge>}
            {held.length > 0 && !held.includes(action.embodiment) && (
              <Badge tone="warn">You do not hold {action.embodiment}</Badge>
            )}
            <IconButton
              icon={Trash2}
              label={`Remove ${label.toLowerCase()}`}
              onClick={() => edit({ actions: actions.filter((other) => other !== action) })}
            />
          </div>
        );
      })}
      {mapping.type !== INPUT_CHUNK && (
        <div className="row">
          <span className="muted">Params of {mapping.type}</span>
          <Params
            label="Params of the drive"
            params={mapping.params}
            onChange={(params) => edit({ params })}
          />
        </div>
      )}
    </>
  );
}
