import { Plus, SlidersHorizontal, Trash2 } from 'lucide-react';
import { isStoredModel } from '#shared/data/robot-binding.ts';
import { savePreferences } from '../../../../sdk/preferences.ts';
import { chooseModel } from '../../../../sdk/robot-files.ts';
import { useSourceInfo } from '../../../../sdk/source.ts';
import { attempt } from '../../../../sdk/studio.ts';
import { Button, IconButton } from '../../../../ui/Button.tsx';
import { Popover } from '../../../../ui/overlays.tsx';
import type { Robot } from '../../../../sdk/robots.ts';
import type { WorldContents } from '../../stage/layer-kind.ts';
import { JointEditor } from './JointEditor.tsx';

export function AddModel() {
  const { id } = useSourceInfo();
  return (
    <Button
      icon={Plus}
      title="A URDF, a xacro or a glTF. You can also drop one on the window."
      onClick={() => attempt(chooseModel(id))}
    >
      Add a robot model…
    </Button>
  );
}

export function RobotTools({ robot: { model, binding }, world }: { robot: Robot; world: WorldContents }) {
  const { id } = useSourceInfo();
  const others = world.bindings.filter((each) => each.model !== binding.model);
  return (
    <>
      {model && (
        <Popover
          side="right"
          label={`Joints of ${binding.name}`}
          trigger={<IconButton icon={SlidersHorizontal} label={`Match the joints of ${binding.name}`} />}
        >
          <JointEditor
            {...{ model, binding }}
            channels={world.channels}
            onChange={(changed) =>
              savePreferences(id, {
                robots: [...others, changed].sort((a, b) => a.name.localeCompare(b.name)),
              })
            }
          />
        </Popover>
      )}
      {isStoredModel(binding.model) && (
        <IconButton
          icon={Trash2}
          label={`Remove ${binding.name}`}
          onClick={() => savePreferences(id, { robots: others })}
        />
      )}
    </>
  );
}
