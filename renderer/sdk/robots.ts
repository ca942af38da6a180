// The robots of a source: those that it describes itself, those that it carries, and the user's own.
import { useEffect, useMemo, useState } from 'react';
import { textAt } from '#shared/base/json.ts';
import { formatCount } from '#shared/base/format.ts';
import { messageOf, toProblem } from '#shared/base/problem.ts';
import { RecentMap } from '#shared/base/recent-map.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import { isStoredModel, type RobotBinding } from '#shared/data/robot-binding.ts';
import { descriptionChannels, robotsInManifest } from '#shared/robots/declared.ts';
import { MODEL_LIMITS, type RobotModel } from '#shared/robots/model.ts';
import { readUrdf } from '#shared/robots/urdf.ts';
import { engine } from './engine.ts';
import { query, useWatch } from './query.ts';
import { sourceIdOf, useManifest, useSource, useSourceInfo } from './source.ts';
import { inOneLine } from '../ui/Banner.tsx';

/** With neither a model nor a fault it is still being read. */
export interface Robot {
  binding: RobotBinding;
  model?: RobotModel;
  fault?: string;
  /** Of one that the source describes, if it names meshes. */
  urdf?: string;
}

const NONE: never[] = [];
const stored = new RecentMap<string, Promise<RobotModel>>(MODEL_LIMITS.robots);

function declare({ urdf, frame }: { urdf: string; frame?: string }, index: number): Robot {
  const binding = { model: `declared:${index}`, name: frame ?? 'Robot', frame };
  try {
    if (urdf.length > MODEL_LIMITS.textBytes) throw new Error('It is too long.');
    const document = new DOMParser().parseFromString(urdf, 'text/xml');
    const { model, meshVisuals } = readUrdf(document.documentElement);
    const links = [...new Set(meshVisuals.map(({ link }) => link))];
    if (links.length > 0)
      model.problems.push(
        `The meshes of ${formatCount(links.length, 'link')} are missing, such as ${meshVisuals[0]?.file ?? ''}. Drop their folder on the window, as a robot’s.`,
      );
    return { binding: { ...binding, name: model.name }, model, urdf: links.length > 0 ? urdf : undefined };
  } catch (error) {
    return { binding, fault: `Its description cannot be read. ${messageOf(error)}` };
  }
}

function useOwnRobots(): { declared: Robot[]; carried: RobotBinding[] } {
  const { id, file } = useSourceInfo();
  const manifest = useManifest();
  const [found, setFound] = useState({ texts: [] as string[], carried: [] as RobotBinding[] });
  const channels = manifest ? descriptionChannels(manifest) : [];
  const names = channels.map((channel) => channel.id);
  useWatch([names, file?.phase], { on: names, ignoresCursor: true }, async (cursor, isCurrent) => {
    const views = await Promise.all(names.map((channel) => query(id, 'frame', { channel }, cursor)));
    const texts = views.flatMap(
      (view, at) =>
        (typeof view === 'object' && textAt(tryDecodeValues(channels[at], view.frame.payload), 'data')) || [],
    );
    const next = { texts, carried: file ? await query(id, 'robots', {}, cursor) : [] };
    if (isCurrent() && JSON.stringify(next) !== JSON.stringify(found)) setFound(next);
  });
  const declared = useMemo(
    () =>
      [...(manifest ? robotsInManifest(manifest) : []), ...found.texts.map((urdf) => ({ urdf }))].map(
        declare,
      ),
    [manifest, found.texts],
  );
  return { declared, carried: found.carried };
}

function useStoredModels(hashes: string[]): Record<string, Omit<Robot, 'binding'>> {
  const { id } = useSourceInfo();
  const [models, setModels] = useState<Record<string, Omit<Robot, 'binding'>>>({});
  const key = hashes.join(' ');
  useEffect(() => {
    for (const hash of key.split(' ').filter(Boolean)) {
      const loading = stored.get(hash) ?? engine.robotModel(sourceIdOf(id), hash);
      stored.set(hash, loading);
      void loading
        .then(
          (model) => ({ model }),
          (error: unknown) => {
            stored.delete(hash);
            const problem = toProblem(error);
            return { fault: `${problem.title}. ${inOneLine(problem)}` };
          },
        )
        .then((loaded) => setModels((before) => ({ ...before, [hash]: loaded })));
    }
  }, [id, key]);
  return models;
}

/** `bindings` are what an edit starts from. A stored model takes the place of a described one of its name. */
export function useRobots(): { robots: Robot[]; bindings: RobotBinding[] } {
  const { declared, carried } = useOwnRobots();
  const own = useSource(({ preferences }) => preferences?.robots);
  const bindings = own ?? (carried.length > 0 ? carried : NONE);
  const models = useStoredModels(bindings.map(({ model }) => model).filter(isStoredModel));
  return useMemo(() => {
    const added = bindings
      .filter(({ model }) => isStoredModel(model))
      .map((binding) => ({ binding, ...models[binding.model] }));
    const described = declared
      .filter(({ binding }) => !added.some((robot) => robot.binding.name === binding.name))
      .map((robot) => ({
        ...robot,
        binding: bindings.find(({ model }) => model === robot.binding.model) ?? robot.binding,
      }));
    return { robots: [...described, ...added], bindings };
  }, [declared, bindings, models]);
}
