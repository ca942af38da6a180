import { CircleStop } from 'lucide-react';
import { useEnding } from '../frames.ts';
import { Badge } from '../../ui/messages.tsx';

/** Says that what a view shows is the last of its session. */
export function EndedBadge() {
  const ending = useEnding();
  return ending && <Badge icon={CircleStop}>{ending}</Badge>;
}
