import './file-drop.css';
import { FileInput } from 'lucide-react';
import { use, useEffect, useState, type DragEvent } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import { openFiles } from '../../sdk/open-files.ts';
import { SourceContext } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { Empty } from '../../ui/messages.tsx';

/** While files are dragged over the window, offers where to drop them. */
export function FileDrop() {
  const source = use(SourceContext);
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const enter = ({ dataTransfer }: globalThis.DragEvent) =>
      setOver(dataTransfer?.types.includes('Files') ?? false);
    window.addEventListener('dragenter', enter);
    return () => window.removeEventListener('dragenter', enter);
  }, []);
  if (!isOver) return null;

  const dropOn = (beside?: SourceId) => (event: DragEvent) => {
    event.preventDefault();
    setOver(false);
    attempt(openFiles([...event.dataTransfer.files], beside));
  };
  return (
    <div
      className="file-drop"
      onDragOver={(event) => event.preventDefault()}
      onDragLeave={({ relatedTarget }) => relatedTarget ?? setOver(false)}
      onClick={() => setOver(false)}
    >
      <div onDrop={dropOn()}>
        <Empty icon={FileInput} title="Drop to open">
          Recordings, ROS 2 bags, MCAP files, audit logs, replay bundles and wire traces
        </Empty>
      </div>
      {source && (
        <div onDrop={dropOn(source.id)}>
          <Empty icon={FileInput} title={`Drop here to add to the timeline of ${source.name}`} />
        </div>
      )}
    </div>
  );
}
