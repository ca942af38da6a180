import { CopyButton } from './CopyButton.tsx';

/** A value to be pasted elsewhere. */
export function CopyField({ label, text }: { label: string; text: string }) {
  return (
    <div className="row copy-field">
      <span className="input grow">
        <input
          className="mono"
          readOnly
          aria-label={label}
          value={text}
          onFocus={({ target }) => target.select()}
        />
      </span>
      <CopyButton text={text} />
    </div>
  );
}
