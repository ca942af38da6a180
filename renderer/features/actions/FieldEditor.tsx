import { Plus, X } from 'lucide-react';
import { lazy, use, type ReactNode } from 'react';
import { splitUnit, unitAt } from '#shared/awp/units.ts';
import { words } from '#shared/base/format.ts';
import { isTooLargeForForm } from '#shared/forms/form-size.ts';
import { initialValue } from '#shared/forms/initial-value.ts';
import { isObject, toPointer } from '#shared/base/json.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Checkbox, NumberInput, Select, TextInput } from '../../ui/inputs.tsx';
import { FormContext, type EditorProps } from './form-context.ts';
import { PoseEditor } from './PoseEditor.tsx';
import { asTyped, VectorEditor } from './VectorEditor.tsx';

const JsonEditor = lazy(() => import('./JsonEditor.tsx'));
const MAX_LIST_ROWS = 50;

const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The editor for one value of a schema. It writes only what the user has entered. */
export function FieldEditor(props: EditorProps) {
  const { field, keys, value, onChange } = props;
  const label = keys.join('.');
  const placeholder = field.fallback === undefined ? undefined : JSON.stringify(field.fallback);
  const json = <JsonEditor label={label} path={toPointer(keys)} value={value} onChange={onChange} />;

  const tooLarge = (
    <>
      <small className="muted">This is too large for a form, so it is written as JSON.</small>
      {json}
    </>
  );
  switch (field.kind) {
    case 'number':
      return (
        <NumberInput
          aria-label={label}
          unit={unitAt(keys)}
          placeholder={placeholder}
          value={asTyped(value)}
          onChange={onChange}
        />
      );
    case 'text':
      return (
        <TextInput
          type={field.isSecret ? 'password' : 'text'}
          aria-label={label}
          placeholder={placeholder}
          value={typeof value === 'string' ? value : ''}
          onChange={(text) => onChange(text || undefined)}
        />
      );
    case 'boolean':
      return <Choice {...props} options={[true, false]} />;
    case 'choice':
      return <Choice {...props} options={field.options} />;
    case 'vector':
      return (
        <VectorEditor
          keys={keys}
          length={field.length}
          names={field.names}
          value={value}
          onChange={onChange}
        />
      );
    case 'pose':
      return <PoseEditor {...props} />;
    case 'object':
      return isTooLargeForForm(field) ? tooLarge : <ObjectEditor {...props} field={field} />;
    case 'tuple':
      return isTooLargeForForm(field) ? tooLarge : <TupleEditor {...props} field={field} />;
    case 'list':
      return asArray(value).length > MAX_LIST_ROWS ? tooLarge : <ListEditor {...props} field={field} />;
    case 'json':
      return json;
  }
}

function Choice({ keys, value, isRequired, onChange, options }: EditorProps & { options: unknown[] }) {
  const known = options.map((option) => ({
    value: JSON.stringify(option),
    label: typeof option === 'string' ? option : JSON.stringify(option),
  }));
  const current = value === undefined ? '' : JSON.stringify(value);
  // What will be sent is always what is shown, even if the schema does not list it.
  const stray = current === '' || known.some((option) => option.value === current) ? [] : [current];
  const unset =
    isRequired && current !== '' ? [] : [{ value: '', label: isRequired ? 'Choose…' : 'Not set' }];
  const all = [...unset, ...known, ...stray];
  return (
    <Select
      label={keys.join('.')}
      value={current}
      options={all}
      onChange={(next) => onChange(next === '' ? undefined : JSON.parse(next))}
    />
  );
}

function ObjectEditor({ field, keys, value, onChange }: EditorProps<'object'>) {
  const object = isObject(value) ? value : {};
  const properties = field.properties();
  const set = (key: string) => (next: unknown) =>
    onChange(
      Object.fromEntries(Object.entries({ ...object, [key]: next }).filter(([, kept]) => kept !== undefined)),
    );
  const extras = Object.keys(object).filter((key) => !properties.some((property) => property.key === key));
  const rows = [
    ...properties,
    ...extras.map((key) => ({ key, isRequired: false, field: { kind: 'json', isNullable: false } as const })),
  ];
  if (rows.length === 0) return keys.length === 0 && <p className="muted">It takes no params.</p>;
  return (
    <div className="field-group">
      {rows.map(({ key, ...property }) => (
        <FieldRow
          key={key}
          {...property}
          keys={[...keys, key]}
          value={Object.hasOwn(object, key) ? object[key] : undefined}
          onChange={set(key)}
        />
      ))}
    </div>
  );
}

function TupleEditor({ field, keys, value, onChange }: EditorProps<'tuple'>) {
  const items = field.items();
  const values = items.map((_, index) => asArray(value)[index]);
  const set = (index: number) => (next: unknown) => {
    const changed = values.with(index, next);
    onChange(changed.slice(0, changed.findLastIndex((item) => item !== undefined) + 1));
  };
  return (
    <div className="field-group">
      {items.map((item, index) => (
        <FieldRow
          key={index}
          field={item}
          keys={[...keys, index]}
          value={values[index]}
          isRequired
          onChange={set(index)}
        />
      ))}
    </div>
  );
}

function ListEditor({ field, keys, value, onChange }: EditorProps<'list'>) {
  const { defaultFrame } = use(FormContext);
  const values = asArray(value);
  const item = field.item();
  return (
    <div className="field-group">
      {values.map((itemValue, index) => (
        <FieldRow
          key={index}
          field={item}
          keys={[...keys, index]}
          value={itemValue}
          isRequired
          onChange={(next) => onChange(values.with(index, next))}
        >
          <IconButton
            icon={X}
            label={`Remove ${[...keys, index].join('.')}`}
            onClick={() => onChange(values.toSpliced(index, 1))}
          />
        </FieldRow>
      ))}
      {values.length < field.maxItems && (
        <Button
          look="quiet"
          data-repeats
          icon={Plus}
          aria-label={`Add to ${keys.join('.')}`}
          onClick={() => onChange([...values, initialValue(item, { frame: defaultFrame })])}
        >
          Add an item
        </Button>
      )}
    </div>
  );
}

/** A field with its name, limits and errors. An optional group stays absent until it is added. */
function FieldRow({ children, ...props }: EditorProps & { children?: ReactNode }) {
  const { field, keys, value, isRequired, onChange } = props;
  const { violations, showsMissing, envelope, defaultFrame } = use(FormContext);
  const path = toPointer(keys);
  const label = keys.join('.');
  const key = keys.at(-1) ?? '';
  const isGroup = ['object', 'list', 'tuple', 'pose'].includes(field.kind);
  const isAbsentGroup = isGroup && !isRequired && value === undefined;

  const hasOwnRows = isGroup && field.kind !== 'pose';
  const errors = violations
    .filter(
      (violation) =>
        violation.path === path ||
        (!hasOwnRows && field.kind !== 'json' && violation.path.startsWith(`${path}/`)),
    )
    .filter(() => showsMissing || (value !== undefined && !isGroup && field.kind !== 'vector'));
  const unit = unitAt(keys);
  const limit =
    unit === 'm/s' ? envelope?.max_velocity_mps : unit === 'N' ? envelope?.max_force_n : undefined;
  const hints = [
    field.kind === 'choice' && unit,
    field.kind === 'number' && field.range,
    limit !== undefined && `envelope ≤ ${limit} ${unit ?? ''}`,
    !isRequired && 'optional',
  ];

  return (
    <div className="field">
      <div className="row field-name">
        <span className="clip" title={label}>
          {typeof key === 'number' ? `Item ${key + 1}` : words(splitUnit(key).name)}
        </span>
        <small className="muted clip grow">{hints.filter(Boolean).join(' · ')}</small>
        {field.isNullable && (
          <Checkbox
            aria-label={`${label} is null`}
            checked={value === null}
            onChange={(isNull) => onChange(isNull ? null : undefined)}
          >
            null
          </Checkbox>
        )}
        {isAbsentGroup && (
          <IconButton
            icon={Plus}
            label={`Add ${label}`}
            onClick={() => onChange(initialValue(field, { frame: defaultFrame }) ?? [])}
          />
        )}
        {isGroup && !isRequired && !isAbsentGroup && (
          <IconButton icon={X} label={`Remove ${label}`} onClick={() => onChange(undefined)} />
        )}
        {children}
      </div>
      {!isAbsentGroup && !(value === null && field.isNullable) && <FieldEditor {...props} />}
      {field.description && <small className="muted">{field.description}</small>}
      {errors.map((error) => (
        <small key={error.path} className="toned" data-tone="fault">
          {error.path.slice(path.length + 1)} {error.message}
        </small>
      ))}
    </div>
  );
}
