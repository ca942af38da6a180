import { Check, Copy } from 'lucide-react';
import { useState, type ComponentProps } from 'react';
import { attempt } from '../studio.ts';
import { Button } from '../../ui/Button.tsx';

const COPIED_MS = 1500;

export function CopyButton({ text, ...props }: ComponentProps<typeof Button> & { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <Button icon={isCopied ? Check : Copy} onClick={() => attempt(copy())} {...props}>
      {isCopied ? 'Copied' : 'Copy'}
    </Button>
  );
}
