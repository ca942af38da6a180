// The bridge's own thread, which serves the world.
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { hostWorld, type HostedWorld } from '../../awp/host/serve.ts';
import { Environment, EnvironmentError, type Reports } from './environment.ts';
import { GymWorld } from './gym-world.ts';
import type { WorldTerms } from './manifest.ts';
import { BlockingPipe, type PipeEnd } from './pipe.ts';
import type { Description } from './protocol.ts';
import { defaultTimings } from '../../awp/host/settings.ts';

export interface ServiceOptions extends WorldTerms {
  port: number;
  token?: string;
}

/** What the thread tells the one that started it. */
export interface ServiceReports extends Reports {
  contained(problem: Problem): void;
}

export type GymService = ReturnType<typeof createGymService>;

export function createGymService(pipe: PipeEnd, reports: ServiceReports) {
  let hosted: HostedWorld | undefined;
  return {
    async serve(
      options: ServiceOptions,
      description: Description,
    ): Promise<{ url: string; warning?: Problem }> {
      const world = new GymWorld(options, description, new Environment(new BlockingPipe(pipe), reports));
      hosted = await hostWorld(world, {
        ...options,
        ...defaultTimings(world.manifest),
        onError(error) {
          if (!(error instanceof EnvironmentError)) reports.contained(toProblem(error));
        },
      });
      return { url: hosted.url, warning: world.warning };
    },
    close: async () => hosted?.close(),
  };
}
