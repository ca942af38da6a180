// Grants are fixed when a session opens, so taking and releasing control each need a new one.
import type { ControlRequest } from '#shared/api/driving.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { readableChannels, type SessionChoices } from '#shared/awp/choices.ts';
import { declined, ProblemError, toProblem } from '#shared/base/problem.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { wrongPhase } from '../../awp/link/failures.ts';
import type { OpenSources } from '../core/open-sources.ts';
import type { Client } from '../core/feature.ts';
import { copyCompanion } from '../../control/companion.ts';
import type { LiveSource } from '../../control/live-source.ts';
import { endsControl } from '../../control/teleop/teleop.ts';
import type { Worlds } from './worlds.ts';
import type { Taps } from './taps.ts';

export interface TakeoverNeeds {
  sources: OpenSources;
  worlds: Pick<Worlds, 'all' | 'get' | 'add'>;
  taps: Pick<Taps, 'get'>;
}

async function connected(source: LiveSource, dialled: Promise<WorldManifest | undefined>) {
  const manifest = await dialled;
  if (manifest) return manifest;
  const { status } = source.link;
  throw status.problem ? new ProblemError(status.problem) : wrongPhase(status);
}

async function bind(
  taps: TakeoverNeeds['taps'],
  source: LiveSource,
  manifest: WorldManifest,
  request: ControlRequest,
) {
  const { embodiment, companions, mode, takeover, asksForReset } = request;
  const choicesOf = (embodiments: string[]): SessionChoices => ({
    mode,
    embodiments,
    admin: asksForReset ? ['reset'] : undefined,
    subscribe: readableChannels(manifest, embodiments).map(({ id }) => ({ channel: id })),
  });
  if (takeover) {
    // Only now, with the user's own credential accepted, is the agent disturbed.
    const token =
      'agent' in takeover
        ? (await taps.get(takeover.agent).agent.requestTransfer(embodiment)).token
        : takeover.transferToken.trim();
    source.recorder.redactor.protect(token);
    return source.open(choicesOf([embodiment]), token);
  }
  try {
    await source.open(choicesOf([embodiment, ...companions]));
  } catch (error) {
    if (companions.length === 0 || source.link.status.phase !== 'negotiated') throw error;
    await source.open(choicesOf([embodiment]));
  }
}

/** Whatever goes wrong, what the user was watching is there again afterwards. */
async function takeEmbodiment(
  { sources, worlds, taps }: TakeoverNeeds,
  id: string,
  request: ControlRequest,
  commander: Client,
  maySpare = true,
): Promise<LiveSource> {
  const address = sources.get(id).world;
  if (!address) throw declined('A recording cannot be controlled');
  const own = worlds.all
    .filter(({ world }) => world.url === address.url)
    .sort((a, b) => Number(b.id === id) - Number(a.id === id));
  if (own.some(({ info }) => info.control.opensAtOnce))
    throw declined('A session is being opened there already');
  const token = request.token ?? own[0]?.request.token;
  // A session that holds something is never given up for this.
  const spare = own.find(({ info }) => maySpare && heldBy(info).length === 0);
  const before = spare && { request: spare.request, ...spare.info.control };
  const source = spare ?? (await worlds.add({ address, token }));
  if (!spare) sources.shareTimeline(source.id, id);
  if (own.some((other) => other !== source)) source.qualifier = request.embodiment;
  source.commander = commander;

  await source.whileOpening(async () => {
    try {
      const dialled = spare
        ? spare.redial({ ...spare.request, token: request.token ?? spare.request.token })
        : source.dial();
      await bind(taps, source, await connected(source, dialled), request);
    } catch (error) {
      const problem = source.recorder.redactor.scrub(toProblem(error));
      if (!before) await sources.remove(source);
      else if (before.status.phase === 'open' && before.choices)
        // If this fails too, the link's status says why.
        await observe(source, before.choices, before.request).catch(() => undefined);
      else await source.link.close();
      throw new ProblemError(problem);
    }
  });
  return source;
}

/** A takeover names one embodiment (AWP-EMB-003), so its gripper gets a session of its own, which ends with the arm's. */
async function takeCompanion(
  needs: TakeoverNeeds,
  arm: LiveSource,
  request: ControlRequest,
  commander: Client,
) {
  const { sources, taps } = needs;
  const { embodiment, takeover } = request;
  const agent = takeover && 'agent' in takeover ? taps.get(takeover.agent).agent : undefined;
  const route = agent?.status.session?.embodiments.includes(embodiment) ? takeover : undefined;
  const companion = await takeEmbodiment(needs, arm.id, { ...request, takeover: route }, commander, false);
  const letGo = () => {
    arm.companions = arm.companions.filter((other) => other !== companion);
    if (sources.find(companion.id))
      sources.remove(companion).catch((error: unknown) => arm.teleop.report(toProblem(error)));
  };
  arm.companions.push(companion);
  if (arm.controls && companion.controls) {
    arm.controls.watch((news) => endsControl(news) && letGo());
    copyCompanion(companion.controls, arm.controls, (entry) => {
      if (arm.companions.includes(companion)) arm.recorder.record(entry);
    });
  } else letGo();
}

/** Returns the source that holds the embodiment. A companion that cannot be had is reported there. */
export async function takeControl(
  needs: TakeoverNeeds,
  id: string,
  request: ControlRequest,
  commander: Client,
): Promise<string> {
  const source = await takeEmbodiment(needs, id, request, commander);
  const { manifest } = source.link;
  for (const embodiment of request.takeover ? request.companions : [])
    try {
      if (request.mode === 'lockstep' && manifest?.tick_authority === 'barrier')
        throw declined('A second session would hold up every tick');
      await takeCompanion(
        needs,
        source,
        { ...request, embodiment, companions: [], asksForReset: false },
        commander,
      );
    } catch (error) {
      const problem = toProblem(error);
      const detail = [problem.title, problem.detail].filter(Boolean).join('. ');
      source.teleop.report({ ...problem, title: `You do not have ${embodiment}`, detail });
    }
  return source.id;
}

async function observe(source: LiveSource, choices: SessionChoices, request = source.request) {
  const { mode, subscribe, inlineOnly } = choices;
  await connected(source, source.redial(request));
  await source.open({ mode, subscribe, inlineOnly, embodiments: [] });
}

export async function release(source: LiveSource): Promise<void> {
  const { choices } = source.info.control;
  // An observer's session is part of a replay-capable world's run, so nobody is made one unasked.
  if (!choices || source.link.manifest?.capabilities?.replay) await source.disconnect();
  else await source.whileOpening(() => observe(source, choices));
}
