import { Ellipsis, Plus, Trash2 } from 'lucide-react';
import { useMemo } from 'react';
import { readableChannels } from '#shared/awp/choices.ts';
import { mayHaveValues } from '#shared/codecs/registry.ts';
import {
  commandChannelOf,
  MAX_FIELDS,
  MAX_VECTOR_LENGTH,
  type FieldMapping,
} from '#shared/control/teleop/mapping.ts';
import { chunkLimits, groupsOf, ratesOf, toSlot } from '#shared/control/teleop/mixing.ts';
import { keysOf } from '#shared/control/teleop/field-roles.ts';
import { blankField } from '#shared/control/teleop/proposed-fields.ts';
import { fieldNames, setpointValues } from '#shared/control/teleop/setpoint-schema.ts';
import { toPointer } from '#shared/base/json.ts';
import { useSession } from '../../../sdk/source.ts';
import { useInput } from '../state/teleop.ts';
import { Button, IconButton } from '../../../ui/Button.tsx';
import { Labelled, NumberInput, Segmented, Select, TextInput } from '../../../ui/inputs.tsx';
import { Popover } from '../../../ui/overlays.tsx';
import { useFieldLabel } from '../look/teleop-look.tsx';
import { Bounded } from '../look/Bounded.tsx';
import { JogRows } from './Jogging.tsx';
import { ControlCells } from './ControlCells.tsx';
import { NONE, replaced, type Editing } from './editors.tsx';

const KINDS = {
  velocity: 'It rests at zero.',
  absolute: 'It follows the stick, in slow mode too, and returns to zero.',
  position: 'It starts from the measured value, and holds it.',
};
const HEADINGS = [
  'Field',
  'Axis',
  'Invert',
  'Scale',
  'Dead zone',
  'Curve',
  'Keys +',
  'Keys −',
  'Input',
  'Output',
];

interface DetailsProps extends Editing {
  field: FieldMapping;
  change: (change: Partial<FieldMapping>) => void;
}

function Details({ mapping, manifest, field, change }: DetailsProps) {
  const channel = commandChannelOf(manifest, mapping.type);
  const names = channel ? fieldNames(manifest, channel) : [];
  const sources = readableChannels(manifest, [mapping.embodiment]).filter(mayHaveValues);
  const { measured } = field;
  const path = measured?.path ?? toPointer(keysOf(field));
  return (
    <>
      <Labelled label="Field">
        {names.length > 0 ? (
          <Select
            label="Field"
            options={[...new Set([...names, field.field])]}
            value={field.field}
            onChange={(name) => change({ field: name, member: undefined, as: undefined })}
          />
        ) : (
          <TextInput value={field.field} onChange={(name) => change({ field: name })} />
        )}
      </Labelled>
      <Labelled label="Index in a vector">
        <NumberInput
          placeholder="Not a vector"
          value={field.index}
          onChange={(index) => {
            if (index === undefined) change({ index });
            else if (
              typeof index === 'number' &&
              Number.isInteger(index) &&
              index >= 0 &&
              index < MAX_VECTOR_LENGTH
            )
              change({ index });
          }}
        />
      </Labelled>
      <Segmented
        label="Kind"
        options={['velocity', 'absolute', 'position']}
        value={field.kind}
        onChange={(kind) => change({ kind })}
      />
      <p className="muted">{KINDS[field.kind]}</p>
      <Labelled label="Group of the sticks">
        <Bounded
          label="Group"
          range={[1, MAX_FIELDS]}
          value={(field.group ?? 0) + 1}
          onChange={(number) => change({ group: Math.round(number) - 1 })}
        />
      </Labelled>
      <Labelled label="Measured on">
        <Select<string>
          label="Measured on"
          options={[NONE, ...sources.map(({ id }) => id)]}
          value={measured?.channel ?? ''}
          onChange={(name) => change({ measured: name ? { channel: name, path } : undefined })}
        />
      </Labelled>
      {measured && (
        <Labelled label="At this JSON pointer">
          <TextInput
            value={path}
            onChange={(text) => change({ measured: { ...measured, path: text.replace(/^\/?/, '/') } })}
          />
        </Labelled>
      )}
    </>
  );
}

export function FieldTable(editing: Editing) {
  const { mapping, manifest, edit } = editing;
  const fieldLabel = useFieldLabel(mapping);
  const { fields } = mapping;
  const envelope = useSession()?.envelopes.find(({ embodiment }) => embodiment === mapping.embodiment);
  const maxSpeedMps = envelope?.max_velocity_mps;
  const hasGroups = groupsOf(mapping).length > 1;
  const add = () => {
    const channel = commandChannelOf(manifest, mapping.type);
    const mapped = new Set(fields.map((field) => toPointer(keysOf(field))));
    const unmapped =
      channel && setpointValues(manifest, channel).find((value) => !mapped.has(toPointer(keysOf(value))));
    edit({ fields: [...fields, blankField(unmapped ?? { field: 'field' })] });
  };
  return (
    <table className="mapping-fields">
      <thead>
        <tr>
          {HEADINGS.map((heading) => (
            <th key={heading} className="heading">
              {heading}
            </th>
          ))}
          <td>
            <IconButton icon={Plus} label="Map another field" onClick={add} />
          </td>
        </tr>
      </thead>
      <tbody>
        <JogRows {...{ mapping, edit, maxSpeedMps }} />
        {fields.map((field, at) => {
          const change = (next: Partial<FieldMapping>) => edit({ fields: replaced(fields, at, next) });
          const { label, unit = '' } = fieldLabel(field);
          return (
            <tr key={at}>
              <th title={field.field}>
                {label}{' '}
                <span className="muted">
                  {field.kind}
                  {hasGroups && `, group ${(field.group ?? 0) + 1}`}
                </span>
              </th>
              <ControlCells
                {...{ label, change }}
                control={field}
                scale={field.scale}
                onScale={(scale) => change({ scale })}
                unit={field.kind === 'position' ? `${unit}/s` : unit}
                rateFor={(input) => ratesOf(mapping, input, maxSpeedMps, field.group)[at]}
              />
              <td>
                <Popover label={label} trigger={<IconButton icon={Ellipsis} label={`More about ${label}`} />}>
                  <Details {...editing} field={field} change={change} />
                  <Button
                    icon={Trash2}
                    onClick={() => edit({ fields: fields.filter((other) => other !== field) })}
                  >
                    Remove the field
                  </Button>
                </Popover>
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

/** `input_chunk` takes sticks and keys as they are, so there is only their response to set. */
export function ChunkResponse({ mapping, manifest, edit }: Editing) {
  const input = useInput();
  const limits = useMemo(() => chunkLimits(manifest), [manifest]);
  const { chunk } = mapping;
  const change = (next: Partial<typeof chunk>) => edit({ chunk: { ...chunk, ...next } });
  return (
    <div className="row">
      <span className="muted">Dead zone</span>
      <Bounded
        label="Dead zone"
        range={[0, 0.9]}
        value={chunk.deadZone}
        onChange={(deadZone) => change({ deadZone })}
      />
      <span className="muted">Curve</span>
      <Bounded label="Curve" range={[1, 5]} value={chunk.curve} onChange={(curve) => change({ curve })} />
      <span className="muted">Slot</span>
      {limits.slotMs === undefined ? (
        <Bounded
          label="Slot"
          unit="ms"
          range={[1, 150]}
          value={chunk.slotMs}
          onChange={(ms) => change({ slotMs: Math.round(ms) })}
        />
      ) : (
        <span>{limits.slotMs} ms</span>
      )}
      {limits.mouse.length > 0 && (
        <>
          <span className="muted">Mouse</span>
          <Bounded
            label="Mouse scale"
            range={[0, 100]}
            value={chunk.mouseScale}
            onChange={(mouseScale) => change({ mouseScale })}
          />
        </>
      )}
      <span className="muted">Output</span>
      <code className="clip grow">{input && JSON.stringify(toSlot(mapping, input, limits))}</code>
    </div>
  );
}
