import type { ReactNode } from 'react';

export function Lane({
  name,
  label = name,
  isTall,
  children,
}: {
  name: string;
  label?: ReactNode;
  isTall?: boolean;
  children?: ReactNode;
}) {
  return (
    <div className="lane" data-tall={isTall} role="group" aria-label={`${name} lane`}>
      <div className="lane-label clip" title={name}>
        {label}
      </div>
      <div className="lane-body">{children}</div>
    </div>
  );
}
