import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { attempt } from '../state/studio.ts';
import { Button } from './Button.tsx';

const COPIED_MS = 1500;

/** A value to be pasted elsewhere. */
export function CopyField({ label, text }: { label: string; text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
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
      <Button icon={isCopied ? Check : Copy} onClick={() => attempt(copy())}>
        {isCopied ? 'Copied' : 'Copy'}
      </Button>
    </div>
  );
}
