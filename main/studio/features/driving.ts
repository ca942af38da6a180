import { join } from 'node:path';
import type { DrivingApi } from '#shared/api/driving.ts';
import { violations } from '#shared/awp/validation.ts';
import { declined } from '#shared/base/problem.ts';
import { confirmationAddress } from '#shared/api/confirmation-address.ts';
import { PadLayout } from '#shared/control/teleop/pad-layout.ts';
import { runHandBack, splitCommand } from '../../control/teleop/hand-back.ts';
import { importMapping, keepMapping, keptMappings } from '../../control/teleop/mappings.ts';
import { submitStop } from '../../control/teleop/world-stop.ts';
import type { Client, Core } from '../core/feature.ts';
import { release, takeControl, type TakeoverNeeds } from './takeover.ts';
import type { Worlds } from './worlds.ts';
import type { Taps } from './taps.ts';

type Needs = Pick<Core, 'home' | 'settings' | 'sources'>;

export const drivingFeature = (core: Needs, worlds: Worlds, taps: Pick<Taps, 'get'>) => ({
  api: (client: Client) => drivingApi(core, { worlds, taps, sources: core.sources }, client),
});

function drivingApi({ home, settings }: Needs, needs: TakeoverNeeds, client: Client): DrivingApi {
  const { worlds, sources } = needs;
  const mappingsPath = join(home, 'mappings.json');
  const addressOf = (id: string) => confirmationAddress(worlds.get(id).world.url, sources.infos);
  const mint = (id: string) => {
    const { teleop, link } = worlds.get(id);
    teleop.disarm();
    return link.transfer();
  };
  const command = (id: string) => {
    const source = worlds.get(id);
    // A second window must not take the lease from the one that drives.
    if (source.teleop.status.phase === 'disarmed') {
      source.commander = client;
      source.link.renewLease();
    }
    return source;
  };
  return {
    takeControl: (id, request) => takeControl(needs, id, request, client),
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
      const { request, link, teleop } = worlds.get(id);
      const [embodiment = ''] = link.controls().terms.embodiments;
      await runHandBack(argv, { token, url: request.address.url, embodiment }, (problem) => {
        if (sources.find(id)) teleop.report(problem);
      });
    },
    releaseControl: (id) => release(worlds.get(id)),

    mappings: (worldKey) => keptMappings(mappingsPath, worldKey),
    keepMapping: (worldKey, mapping) => keepMapping(mappingsPath, worldKey, mapping),
    importMapping,
    padLayouts: () => settings.current.padLayouts ?? {},
    keepPadLayout(padName, layout) {
      const faults = violations(PadLayout, layout);
      if (faults.length > 0) throw declined('The calibration is invalid', { violations: faults });
      settings.update(({ padLayouts }) => ({ padLayouts: { ...padLayouts, [padName]: layout } }));
    },
    chosenPad: () => settings.current.chosenPad,
    keepChosenPad: (chosenPad) => settings.update(() => ({ chosenPad })),

    arm(id, mapping) {
      const { teleop, link } = command(id);
      return teleop.arm({
        controls: link.controls(),
        mapping,
        address: addressOf(id),
        reset: () => link.reset(),
        companionOf(embodiment) {
          const holder = worlds
            .get(id)
            .companions.find(({ controls }) => controls?.terms.embodiments.includes(embodiment));
          if (holder) holder.commander = client;
          return holder?.controls;
        },
        sample: () => client.sampleInput(id),
      });
    },
    armScreen(id, embodiment) {
      const { teleop, link } = command(id);
      teleop.armScreen(link.controls(), embodiment, client);
    },
    screenInput: (id, input) => worlds.get(id).teleop.screenInput(input, client),
    disarm(id, cause) {
      if (sources.find(id)) worlds.get(id).teleop.disarm(cause);
    },
    markEpisode(id, mark) {
      const { teleop, link } = worlds.get(id);
      teleop.markEpisode(mark, link.controls());
    },
    stopWorld(id) {
      const { teleop, link } = worlds.get(id);
      teleop.disarm();
      return submitStop(link.controls());
    },
    driveReadings: (id) => worlds.get(id).teleop.status.drive,
  };
}
