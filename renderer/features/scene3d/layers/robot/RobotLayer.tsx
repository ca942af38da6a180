import { use, useEffect, useRef } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import type { RobotBinding } from '#shared/data/robot-binding.ts';
import { commandedPositions, matchJoints, positionsOf } from '#shared/robots/joint-values.ts';
import { movableJoints, type RobotModel } from '#shared/robots/model.ts';
import { useChannel } from '../../../../sdk/frames.ts';
import { TargetActionContext } from '../../../../sdk/panel.ts';
import { useWatch } from '../../../../sdk/query.ts';
import { useSelectedAction } from '../../../../sdk/selected-action.ts';
import { useManifest, useSourceInfo } from '../../../../sdk/source.ts';
import type { LayerKind } from '../../stage/layer-kind.ts';
import { themeColor } from '../../stage/sketch.ts';
import { Sketched } from '../../stage/Sketched.tsx';
import { useSketch, useStage, useStageFact } from '../../stage/use-stage.ts';
import { jointChannels, paramValues, readJoints, readSetpoints } from './joint-sources.ts';
import { frameOfLink, paintGhost, paintRobot, posesOf } from './paint-robot.ts';
import { AddModel, RobotTools } from './RobotTools.tsx';

interface RobotProps {
  model: RobotModel;
  binding: RobotBinding;
  channels: Channel[];
  hasGhost: boolean;
}

/** Those that the frame tree does not move. A robot that it moves whole needs no channel read. */
function useHasLooseJoints(model: RobotModel, binding: RobotBinding): boolean {
  const stage = useStage();
  useStageFact((facts) => facts.frames);
  const isLoose = ({ child }: { child: string }) =>
    frameOfLink(stage.sceneContext.tree, binding, child) === undefined;
  return binding.joints !== undefined || movableJoints(model).some(isLoose);
}

function RobotLayer({ model, binding, channels, hasGhost }: RobotProps) {
  const { id } = useSourceInfo();
  const stage = useStage();
  const manifest = useManifest();
  const asked = use(TargetActionContext);
  const selected = useSelectedAction();
  const hasLooseJoints = useHasLooseJoints(model, binding);
  const jointChannel = useStageFact(({ jointChannels: found }) => found[binding.model]);
  const body = useSketch(binding.name, useChannel(jointChannel ?? TF_CHANNEL));
  const ghost = useSketch(binding.name, undefined, { isGhost: true });
  const painted = useRef('');

  const sources = hasLooseJoints ? jointChannels(channels) : [];
  const key = JSON.stringify([
    binding,
    sources.map((channel) => channel.id),
    hasGhost,
    selected?.submittedNs,
    asked,
  ]);
  const hasSetpoints = hasGhost && manifest?.command_channels !== undefined;
  useWatch(
    key,
    { on: hasLooseJoints || hasSetpoints ? 'anything' : [], intervalMs: hasLooseJoints ? 33 : 200 },
    async (cursor, isCurrent) => {
      const [{ values, views }, setpoints] = await Promise.all([
        readJoints(id, sources, cursor),
        manifest && hasGhost && !asked ? readSetpoints(id, manifest, cursor) : [],
      ]);
      if (!isCurrent()) return;
      const action = asked ?? selected?.submit;
      const commands = [
        ...setpoints,
        ...(manifest && hasGhost && action ? paramValues(manifest, action) : []),
      ];
      const matches = matchJoints(model, values, binding.joints);
      const [measured, commanded] = [
        positionsOf(matches, binding.joints),
        commandedPositions(model, matches, commands, binding.joints),
      ];
      const used = views.filter(({ channel }) =>
        [...matches.values()].some(({ value }) => value?.channel === channel),
      );
      stage.report({
        jointChannels: { ...stage.facts.getState().jointChannels, [binding.model]: used[0]?.channel },
      });
      const content = JSON.stringify([key, [...measured], [...commanded]]);
      if (content !== painted.current) {
        painted.current = content;
        body.paint((sketch) => {
          const poses = posesOf(sketch, model, binding, measured);
          if (poses) paintRobot(sketch, model, poses);
          // A robot at rest must not pass for a measured one.
          if (poses && hasLooseJoints && measured.size === 0)
            sketch.warn('No value matches its joints, so it is shown at rest. Match them under Layers.');
        });
        ghost.paint((sketch) => {
          if (commanded.size === 0) return;
          const [now, then] = [measured, new Map([...measured, ...commanded])].map((each) =>
            posesOf(sketch, model, binding, each),
          );
          if (now && then) paintGhost(sketch, model, then, now, themeColor(asked ? 'warn' : 'accent'));
        });
      }
      for (const view of used) stage.present(view);
    },
  );
  // The box of the entity that it stands for would hide it.
  useEffect(() => stage.noteModelled(binding.frame ?? binding.name), [stage, binding.frame, binding.name]);
  return (
    <>
      <primitive object={body.object} />
      <primitive object={ghost.object} />
    </>
  );
}

const GHOST = { key: 'ghost', title: 'Commanded pose', isOnByDefault: true };

export const robots: LayerKind = {
  group: 'Robots',
  list: (world) => [
    ...world.robots.map((robot) => ({
      key: `robot:${robot.binding.name}`,
      title: `${robot.binding.name} model`,
      isOnByDefault: true,
      isSpatial: true,
      detail: <RobotTools robot={robot} world={world} />,
      render: (_: unknown, isOn: (key: string) => boolean) =>
        robot.model ? (
          <RobotLayer
            key={robot.binding.model}
            model={robot.model}
            binding={robot.binding}
            channels={world.channels}
            hasGhost={isOn(GHOST.key)}
          />
        ) : (
          robot.fault !== undefined && (
            <Sketched name={robot.binding.name} painter={(sketch) => sketch.warn(robot.fault ?? '')} />
          )
        ),
    })),
    ...(world.robots.length > 0 && world.hasAwp ? [GHOST] : []),
  ],
  Options: AddModel,
  isAlwaysListed: true,
};
