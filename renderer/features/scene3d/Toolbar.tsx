import { Layers, Map, Ruler, Scan } from 'lucide-react';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/inputs.tsx';
import { Popover } from '../../ui/overlays.tsx';
import { LayerMenu } from './LayerMenu.tsx';
import type { LayerMenuProps } from './stage/layer-kind.ts';
import { useStage, useStageFact } from './stage/use-stage.ts';

interface ToolbarProps extends LayerMenuProps {
  isMeasuring: boolean;
  onMeasuring: (isMeasuring: boolean) => void;
}

export function Toolbar({ isMeasuring, onMeasuring, ...menu }: ToolbarProps) {
  const stage = useStage();
  const frames = useStageFact((facts) => facts.frames);
  const fixedFrame = useStageFact((facts) => facts.fixedFrame);
  const { setParams } = menu;
  const { followedFrame = '', isTopView } = menu.settings;
  const followable = new Set(['', followedFrame, ...frames.filter((frame) => frame !== fixedFrame)]);
  const fit = () => {
    if (followedFrame) setParams({ followedFrame: undefined });
    stage.fit();
  };
  return (
    <div className="toolbar">
      <Select
        className="scene-follow"
        label="Follow a frame"
        value={followedFrame}
        options={[...followable].map((frame) => ({
          value: frame,
          label: frame ? `Follow ${frame}` : 'Free camera',
        }))}
        onChange={(frame) => setParams({ followedFrame: frame || undefined })}
      />
      <span className="grow" />
      <IconButton icon={Scan} label="Fit the view" onClick={fit} />
      <IconButton
        icon={Map}
        label="Top view"
        aria-pressed={isTopView}
        onClick={() => setParams({ isTopView: !isTopView })}
      />
      <IconButton
        icon={Ruler}
        label="Measure"
        aria-pressed={isMeasuring}
        onClick={() => onMeasuring(!isMeasuring)}
      />
      <Popover
        label="Layers"
        trigger={
          <Button look="quiet" icon={Layers}>
            Layers
          </Button>
        }
      >
        <LayerMenu {...menu} />
      </Popover>
    </div>
  );
}
