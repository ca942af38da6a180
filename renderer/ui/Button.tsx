import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  look?: 'primary' | 'quiet' | 'stop';
}

export function Button({ icon: Icon, look, className, children, ...props }: ButtonProps) {
  return (
    <button type="button" className={clsx('button', look, className)} {...props}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button look="quiet" className="icon" aria-label={label} title={label} {...props} />;
}
