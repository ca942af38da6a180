import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { ConnectRequest } from '#shared/api/engine.ts';
import type { TapRequest } from '#shared/api/tap.ts';
import type { DutyRequest } from '#shared/api/duty.ts';
import type { Crash } from './features/recovery.ts';

/** What to open at launch. */
export type Launch =
  | {
      demo?: TimeModel;
      observe?: ConnectRequest;
      files?: string[];
      tap?: TapRequest;
      duty?: DutyRequest;
      crash?: Crash;
    }
  | undefined;
