import { join } from 'node:path';
import type { DrivingApi } from '#shared/api/driving.ts';
import type { InputSample } from '#shared/api/teleop.ts';
import { declined } from '#shared/problem.ts';
import { runHandBack, splitCommand } from '../teleop/hand-back.ts';
import { importMapping, keepMapping, keptMappings } from '../teleop/mappings.ts';
import type { Engine } from './engine.ts';
import { release, takeControl } from './takeover.ts';

/** Driving as one window does it. `sample` rejects once that window has gone, which disarms. */
export function createDrivingApi(
  engine: Engine,
  commander: object,
  sample: (source: string) => Promise<InputSample>,
): DrivingApi {
  const mappingsPath = join(engine.home, 'mappings.json');
  const mint = (id: string) => {
    const { teleop, link } = engine.live(id);
    teleop.disarm();
    return link.transfer();
  };
  return {
    takeControl: (id, request) => takeControl(engine, id, request, commander),
    mintTransfer: mint,
    async runHandBack(id, worldKey) {
      const argv = splitCommand(engine.settings.current.preferences[worldKey]?.handBackCommand ?? '');
      if (argv.length === 0) throw declined('No hand-back command is configured');
      const { token } = await mint(id);
      const { request, link } = engine.live(id);
      const [embodiment = ''] = link.controls().terms.embodiments;
      await runHandBack({ argv }, { token, url: request.address.url, embodiment });
    },
    releaseControl: (id) => release(engine, engine.live(id)),

    mappings: (worldKey) => keptMappings(mappingsPath, worldKey),
    keepMapping: (worldKey, mapping) => keepMapping(mappingsPath, worldKey, mapping),
    importMapping,

    arm(id, mapping) {
      const source = engine.live(id);
      const { teleop, link } = source;
      // A second window must not take the lease from the one that drives.
      if (teleop.status.phase === 'disarmed') {
        source.commander = commander;
        link.renewLease();
      }
      return teleop.arm({ controls: link.controls(), mapping, sample: () => sample(id) });
    },
    disarm(id, cause) {
      if (engine.sources.find(id)) engine.live(id).teleop.disarm(cause);
    },
    markEpisode(id, mark) {
      const { teleop, link } = engine.live(id);
      teleop.markEpisode(mark, link.controls());
    },
    driveReadings: (id) => engine.live(id).teleop.status.drive,
  };
}
