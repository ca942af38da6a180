// The Agent2Game bridge, as a window and the command line see it.
import type { Problem } from '../base/problem.ts';

/** The port that A2G's SDKs dial unless they are told otherwise. */
export const A2G_PORT = 8787;

/** Whose convention a game's positions follow. A2G leaves it open. */
export const GAME_AXES = ['godot', 'unity', 'awp'] as const;
export type GameAxes = (typeof GAME_AXES)[number];

export const GAME_BRIDGE_DEFAULTS = { axes: 'godot', silenceMs: 10_000, upstreamTimeoutMs: 3000 } as const;

export interface GameBridgeRequest {
  port: number;
  /** A real decision service, for whatever has no order. */
  upstream?: string;
  /** The pages that may call, for a game in a browser. */
  origins?: string[];
  axes?: GameAxes;
  /** A game that says nothing for this long loses its orders. */
  silenceMs?: number;
}

export interface GameBridgeStatus {
  /** What the game dials. */
  url: string;
  /** What an AWP agent dials. */
  worldUrl: string;
  upstream?: string;
  /** The name of the game that the world shows. */
  game?: string;
  /** A client that has sent telemetry and opened no session. */
  caller?: string;
  /** The last request that was refused since a game last opened a session. */
  refusal?: Problem;
}

export interface GameBridgeInfo extends GameBridgeStatus {
  /** The source that shows the game. Closing it stops the bridge. */
  source?: string;
}

export interface GameBridgeApi {
  /** A studio runs one at a time. Its world opens as a source when a game arrives. */
  startGameBridge(request: GameBridgeRequest): Promise<void>;
  stopGameBridge(): Promise<void>;
}
