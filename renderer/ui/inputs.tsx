import { clsx } from 'clsx';
import { Search } from 'lucide-react';
import { ToggleGroup } from 'radix-ui';
import { useState, type ComponentProps, type ReactNode } from 'react';

type InputProps = Omit<ComponentProps<'input'>, 'value' | 'onChange' | 'prefix'> & {
  prefix?: ReactNode;
  unit?: string;
};

export function TextInput({
  prefix,
  unit,
  className,
  style,
  onChange,
  ...props
}: InputProps & { value: string; onChange: (text: string) => void }) {
  return (
    <span className={clsx('input', className)} style={style}>
      {prefix !== undefined && <span className="row">{prefix}</span>}
      <input
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => onChange(target.value)}
        {...props}
      />
      {unit && <span>{unit}</span>}
    </span>
  );
}

export function TokenField({
  label,
  ...props
}: {
  label: string;
  placeholder: string;
  value: string;
  onChange: (token: string) => void;
}) {
  return (
    <Labelled label={label}>
      <TextInput type="password" {...props} />
    </Labelled>
  );
}

export function SearchInput({
  label,
  ...props
}: {
  label: string;
  placeholder?: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <TextInput
      type="search"
      className="grow"
      prefix={<Search />}
      aria-label={label}
      placeholder={label}
      {...props}
    />
  );
}

/** A number, nothing, or text that is not a number yet. That text is kept, so that it fails validation. */
export type Typed = number | string | undefined;

function readTyped(text: string): Typed {
  if (text.trim() === '') return undefined;
  return /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) && Number.isFinite(Number(text))
    ? Number(text)
    : text;
}

/** Keeps the text as it was typed (`-0.`, `1e-`) for as long as that text means the value it is given. */
export function NumberInput({
  value,
  onChange,
  ...props
}: InputProps & { value: Typed; onChange: (value: Typed) => void }) {
  const [typed, setTyped] = useState('');
  const text = Object.is(readTyped(typed), value) ? typed : String(value ?? '');
  const change = (next: string) => {
    setTyped(next);
    onChange(readTyped(next));
  };
  return (
    <TextInput
      inputMode="decimal"
      aria-invalid={typeof value === 'string'}
      {...props}
      value={text}
      onChange={change}
    />
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  /** A bare value is its own label. */
  options: readonly (Value | { value: Value; label: string })[];
  onChange: (value: Value) => void;
  disabled?: boolean;
}

const spelled = <Value extends string>(options: ChoiceProps<Value>['options']) =>
  options.map((option) => (typeof option === 'string' ? { value: option, label: option } : option));

export function Select<Value extends string>({
  label,
  options,
  onChange,
  className,
  ...props
}: ChoiceProps<Value> & { className?: string }) {
  return (
    <select
      className={clsx('input', className)}
      aria-label={label}
      onChange={({ target }) => onChange(target.value as Value)}
      {...props}
    >
      {spelled(options).map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

export function Segmented<Value extends string>({ label, options, onChange, ...props }: ChoiceProps<Value>) {
  const change = (next: string) => {
    if (next !== '') onChange(next as Value);
  };
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      onValueChange={change}
      {...props}
    >
      {spelled(options).map((option) => (
        <ToggleGroup.Item key={option.value} value={option.value}>
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

export function Checkbox({
  children,
  onChange,
  ...props
}: Omit<ComponentProps<'input'>, 'onChange'> & { checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="check">
      <input type="checkbox" onChange={({ target }) => onChange(target.checked)} {...props} />
      {children}
    </label>
  );
}

export function Labelled({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="labelled">
      <span>{label}</span>
      {children}
    </label>
  );
}
