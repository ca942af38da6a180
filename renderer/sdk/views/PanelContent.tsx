import { PackageX } from 'lucide-react';
import { useEffect, useState, type ComponentType } from 'react';
import { useErrorBoundary } from 'react-error-boundary';
import type { PanelProps } from '../panel.ts';
import { Empty, Loading } from '../../ui/messages.tsx';
import { panelKind } from '../registry.tsx';

/**
 * A panel, once its code has loaded. This is not `lazy`: React starts a suspended render again at every store
 * update, so under live data a panel that is slow to render would never appear.
 */
export function PanelContent({ kind, ...props }: PanelProps & { kind: string }) {
  const load = panelKind(kind)?.load;
  const [loaded, setLoaded] = useState<{ default: ComponentType<PanelProps> }>();
  const { showBoundary } = useErrorBoundary();
  useEffect(() => void load?.().then(setLoaded, showBoundary), [load, showBoundary]);

  if (!load)
    return (
      <Empty icon={PackageX} title="Unknown panel">
        This studio has no panel called “{kind}”.
      </Empty>
    );
  return loaded ? <loaded.default {...props} /> : <Loading />;
}
