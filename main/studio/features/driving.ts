import { join } from 'node:path';
import type { DrivingApi } from '#shared/api/driving.ts';
import type { InputSample } from '#shared/api/teleop.ts';
import { violations } from '#shared/awp/validation.ts';
import { declined } from '#shared/base/problem.ts';
import { confirmationAddress } from '#shared/teleop/confirmation-address.ts';
import { PadLayout } from '#shared/teleop/pad-layout.ts';
import { runHandBack, splitCommand } from '../../control/teleop/hand-back.ts';
import { importMapping, keepMapping, keptMappings } from '../../control/teleop/mappings.ts';
import type { Engine } from '../engine.ts';
import { release, takeControl } from './takeover.ts';

/** Driving as one window does it. `sample` rejects once that window has gone, which disarms. */
export function createDrivingApi(
  engine: Engine,
  commander: object,
  sample: (source: string) => Promise<InputSample>,
): DrivingApi {
  const mappingsPath = join(engine.home, 'mappings.json');
  const { settings } = engine;
  const addressOf = (id: string) =>
    confirmationAddress(engine.live(id).request.address.url, engine.sources.infos);
  const mint = (id: string) => {
    const { teleop, link } = engine.live(id);
    teleop.disarm();
    return link.transfer();
  };
  return {
    takeControl: (id, request) => takeControl(engine, id, request, commander),
    mintTransfer: mint,
    handBackCommand(id, worldKey) {
      const { handBackCommands, handBackCommand } = settings.current.preferences[worldKey] ?? {};
      const own = handBackCommands?.[addressOf(id)];
      return own === undefined ? { offered: handBackCommand } : { own };
    },
    async runHandBack(id, worldKey, command) {
      const address = addressOf(id);
      const argv = splitCommand(command);
      if (argv.length === 0) throw declined('The hand-back command is empty');
      settings.update(({ preferences }) => {
        const kept = preferences[worldKey];
        const handBackCommands = { ...kept?.handBackCommands, [address]: command };
        return {
          preferences: {
            ...preferences,
            [worldKey]: { ...kept, handBackCommand: command, handBackCommands },
          },
        };
      });
      const { token } = await mint(id);
      const { request, link, teleop } = engine.live(id);
      const [embodiment = ''] = link.controls().terms.embodiments;
      await runHandBack(argv, { token, url: request.address.url, embodiment }, (problem) => {
        if (engine.sources.find(id)) teleop.report(problem);
      });
    },
    releaseControl: (id) => release(engine, engine.live(id)),

    mappings: (worldKey) => keptMappings(mappingsPath, worldKey),
    keepMapping: (worldKey, mapping) => keepMapping(mappingsPath, worldKey, mapping),
    importMapping,
    padLayouts: () => settings.current.padLayouts ?? {},
    keepPadLayout(padName, layout) {
      const faults = violations(PadLayout, layout);
      if (faults.length > 0) throw declined('The calibration is invalid', { violations: faults });
      settings.update(({ padLayouts }) => ({ padLayouts: { ...padLayouts, [padName]: layout } }));
    },

    arm(id, mapping) {
      const source = engine.live(id);
      const { teleop, link } = source;
      // A second window must not take the lease from the one that drives.
      if (teleop.status.phase === 'disarmed') {
        source.commander = commander;
        link.renewLease();
      }
      return teleop.arm({
        controls: link.controls(),
        mapping,
        address: addressOf(id),
        sample: () => sample(id),
      });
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
