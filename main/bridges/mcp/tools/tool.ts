import type { ToolAnnotations } from '@modelcontextprotocol/server';
import Type, { Optional, type Static, type TObject } from 'typebox';
import type { Catalogue } from '../catalogue.ts';
import type { Reader } from '../reader/reader.ts';
import { described, integer } from '../schema-parts.ts';
import type { Caller, AssistantSessions } from '../sessions.ts';
import { MAX_CHANNELS } from './view.ts';

/** Hosts give up on a call after 60 s. */
export const LONGEST_WAIT_S = 45;

/** All that a tool can reach. */
export interface ToolContext {
  catalogue: Catalogue;
  sessions: AssistantSessions;
  /** Two threads, so that a long file never delays a live picture. */
  readers: { live: Reader; recordings: Reader };
  idleS: number;
}

export interface Call extends Caller {
  /** Sends progress, unless it repeats the last. The message must be in our words, never a world's. */
  report: (message: string) => void;
  /** Adds a JPEG, in base64, to the result. */
  attach: (picture: string) => void;
}

export interface Tool<Input extends TObject = TObject, Output extends TObject = TObject> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  run(input: Static<Input>, bridge: ToolContext, call: Call): Promise<Static<Output>> | Static<Output>;
}

export const defineTool = <Input extends TObject, Output extends TObject>(tool: Tool<Input, Output>): Tool =>
  tool;

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const MOVES: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };
export const STOPS: ToolAnnotations = { ...MOVES, destructiveHint: false, idempotentHint: true };

export const Name = Type.String({ minLength: 1, maxLength: 256 });
export const WorldName = Optional(described(Name, 'A name from list_worlds. The only world needs none.'));

export const SESSION_INPUT = {
  session: Optional(described(Name, 'From open_session. It can be left out while its world has only one.')),
  world: WorldName,
};

export const VIEW_INPUT = {
  channels: Optional(
    Type.Array(Name, {
      minItems: 1,
      maxItems: MAX_CHANNELS,
      description: 'Only these, with a picture for each image channel. By default all, with one picture.',
    }),
  ),
  pointer: Optional(
    Type.String({
      maxLength: 1000,
      pattern: '^(\\/.*)?$',
      description: 'A JSON pointer, such as /entities/3, to get only that part of each state.',
    }),
  ),
  max_side: integer({
    minimum: 32,
    maximum: 1568,
    default: 768,
    description: 'The longest side of a picture, in pixels.',
  }),
};
