import './joint-editor.css';
import { useState } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { JointBinding, RobotBinding } from '#shared/data/robot-binding.ts';
import { matchJoints, type JointValue, type Match } from '#shared/robots/joint-values.ts';
import { movableJoints, type RobotModel } from '#shared/robots/model.ts';
import { useWatch } from '../../../../sdk/query.ts';
import { useSourceInfo } from '../../../../sdk/source.ts';
import { Labelled, NumberInput, Select, type Typed } from '../../../../ui/inputs.tsx';
import { Note } from '../../../../ui/messages.tsx';
import { useStage, useStageFact } from '../../stage/use-stage.ts';
import { jointChannels, readJoints } from './joint-sources.ts';
import { frameOfLink } from './paint-robot.ts';

const [AUTOMATIC, AT_REST] = ['', 'rest'];

const optionOf = ({ channel, key }: JointBinding) => JSON.stringify({ channel, key });

function Factor({
  label,
  value,
  usual,
  onChange,
}: {
  label: string;
  value: number | undefined;
  usual: string;
  onChange?: (value: number | undefined) => void;
}) {
  const [typed, setTyped] = useState<Typed>(value);
  const change = (next: Typed) => {
    setTyped(next);
    if (typeof next !== 'string') onChange?.(next);
  };
  return (
    <NumberInput
      aria-label={label}
      placeholder={usual}
      disabled={!onChange}
      value={typed}
      onChange={change}
    />
  );
}

interface RowProps {
  name: string;
  /** What it gets without a choice. */
  automatic: Match | undefined;
  isInTree: boolean;
  choice: JointBinding | undefined;
  values: JointValue[];
  onChange: (choice: JointBinding | undefined) => void;
}

function JointRow({ name, automatic, isInTree, choice, values, onChange }: RowProps) {
  const { value: found, by } = automatic ?? {};
  const source = choice ?? (found && { channel: found.channel, key: found.key });
  const matched = found
    ? `${found.channel} ${found.label} (by ${by ?? ''})`
    : isInTree
      ? 'The frame tree'
      : 'No match';
  const chosen = choice ? (choice.key === undefined ? AT_REST : optionOf(choice)) : AUTOMATIC;
  const options = values.map((value) => ({
    value: optionOf(value),
    label: `${value.channel} ${value.label}`,
  }));
  const isAbsent = choice?.key !== undefined && !options.some(({ value }) => value === chosen);
  const choose = (option: string) =>
    onChange(
      option === AUTOMATIC
        ? undefined
        : option === AT_REST
          ? {}
          : { ...choice, ...(JSON.parse(option) as JointBinding) },
    );
  const adjust = (key: 'scale' | 'offset') =>
    source?.key === undefined
      ? undefined
      : (value: number | undefined) => onChange({ ...source, [key]: value });
  return (
    <tr>
      <th scope="row" className="clip toned" data-tone={source || isInTree ? undefined : 'warn'} title={name}>
        {name}
      </th>
      <td>
        <Select
          label={`Value of ${name}`}
          value={chosen}
          options={[
            { value: AUTOMATIC, label: matched },
            { value: AT_REST, label: 'None' },
            ...(isAbsent
              ? [{ value: chosen, label: `${choice.channel ?? ''} ${choice.key ?? ''} (no value now)` }]
              : []),
            ...options,
          ]}
          onChange={choose}
        />
      </td>
      <td>
        <Factor label={`Scale of ${name}`} value={choice?.scale} usual="1" onChange={adjust('scale')} />
      </td>
      <td>
        <Factor label={`Offset of ${name}`} value={choice?.offset} usual="0" onChange={adjust('offset')} />
      </td>
    </tr>
  );
}

interface EditorProps {
  model: RobotModel;
  binding: RobotBinding;
  channels: Channel[];
  onChange: (binding: RobotBinding) => void;
}

/** Says where each joint of a model gets its value, and lets the user choose another. */
export function JointEditor({ model, binding, channels, onChange }: EditorProps) {
  const { id } = useSourceInfo();
  const { tree } = useStage().sceneContext;
  const frames = useStageFact((facts) => facts.frames);
  const [values, setValues] = useState<JointValue[]>([]);
  useWatch('joint values', { on: 'anything', intervalMs: 1000 }, async (cursor) =>
    setValues((await readJoints(id, jointChannels(channels), cursor)).values),
  );
  const [automatic, chosen] = [matchJoints(model, values), new Map(Object.entries(binding.joints ?? {}))];
  const choose = (name: string, choice: JointBinding | undefined) => {
    const joints = [...chosen].filter(([other]) => other !== name).concat(choice ? [[name, choice]] : []);
    onChange({ ...binding, joints: joints.length > 0 ? Object.fromEntries(joints) : undefined });
  };
  const joints = movableJoints(model);
  return (
    <div className="stack joint-editor">
      <Labelled label={`Frame of ${model.root}`}>
        <Select
          label={`Frame of ${model.root}`}
          value={binding.frame ?? AUTOMATIC}
          options={[
            {
              value: AUTOMATIC,
              label: frameOfLink(tree, { ...binding, frame: undefined }, model.root) ?? 'The origin',
            },
            ...[...new Set([tree.fixed, ...frames, binding.frame ?? tree.fixed])].map((frame) => ({
              value: frame,
              label: frame,
            })),
          ]}
          onChange={(frame) => onChange({ ...binding, frame: frame || undefined })}
        />
      </Labelled>
      {joints.length > 0 && (
        <table>
          <thead className="muted">
            <tr>
              {['Joint', 'Value', 'Scale', 'Offset'].map((title) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {joints.map(({ name, child }) => (
              <JointRow
                key={name}
                {...{ name, values }}
                automatic={automatic.get(name)}
                isInTree={frameOfLink(tree, binding, child) !== undefined}
                choice={chosen.get(name)}
                onChange={(choice) => choose(name, choice)}
              />
            ))}
          </tbody>
        </table>
      )}
      {model.problems.length > 0 && (
        <Note tone="warn">
          {model.problems.map((problem, at) => (
            <p key={at}>{problem}</p>
          ))}
        </Note>
      )}
    </div>
  );
}
