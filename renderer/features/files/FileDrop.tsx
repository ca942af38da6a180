import './file-drop.css';
import { Bot, FileInput } from 'lucide-react';
import { use, useEffect, useState, type DragEvent } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import { MODEL_FILE } from '#shared/api/robots.ts';
import { openFiles } from '../../sdk/open-files.ts';
import { addModelFiles } from '../../sdk/robot-files.ts';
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

  const dropOn =
    (beside?: SourceId, isForRobot = false) =>
    (event: DragEvent) => {
      event.preventDefault();
      setOver(false);
      const files = [...event.dataTransfer.files];
      const isModel = isForRobot || files.some(({ name }) => MODEL_FILE.test(name));
      attempt(source && isModel ? addModelFiles(source.id, files) : openFiles(files, beside));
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
      {source && (
        <div onDrop={dropOn(undefined, true)}>
          <Empty icon={Bot} title="Drop here to show a robot in the 3D view">
            A URDF, a xacro or a glTF, and any other folder of its meshes
          </Empty>
        </div>
      )}
    </div>
  );
}
