import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './Button.tsx';

interface TitleTabProps {
  title: string;
  isCurrent: boolean;
  /** What stands between its name and the button that closes it. */
  tools?: ReactNode;
  closeLabel: string;
  onShow: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A world, a file or a tap in the title bar. */
export function TitleTab({ title, isCurrent, tools, closeLabel, onShow, onClose, children }: TitleTabProps) {
  return (
    <div className="world-tab" data-current={isCurrent}>
      <button type="button" className="row" aria-current={isCurrent} title={title} onClick={onShow}>
        {children}
      </button>
      {tools}
      <IconButton icon={X} label={closeLabel} onClick={onClose} />
    </div>
  );
}
