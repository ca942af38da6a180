import { Box } from 'lucide-react';
import { Empty } from '../../ui/messages.tsx';

export default function Scene3dPanel() {
  return <Empty icon={Box} title="Nothing to draw yet" />;
}
