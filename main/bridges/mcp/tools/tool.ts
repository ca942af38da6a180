import type { ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Catalogue } from '../catalogue.ts';
import type { Reader } from '../reader/reader.ts';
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

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  run(input: z.infer<Input>, bridge: ToolContext, call: Call): Promise<z.infer<Output>> | z.infer<Output>;
}

export const defineTool = <Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: Tool<Input, Output>,
): Tool => tool;

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const MOVES: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };
export const STOPS: ToolAnnotations = { ...MOVES, destructiveHint: false, idempotentHint: true };

export const Name = z.string().min(1).max(256);
export const WorldName = Name.optional().describe('A name from list_worlds. The only world needs none.');

export const SESSION_INPUT = {
  session: Name.optional().describe('From open_session. It can be left out while its world has only one.'),
  world: WorldName,
};

export const VIEW_INPUT = {
  channels: z
    .array(Name)
    .min(1)
    .max(MAX_CHANNELS)
    .optional()
    .describe('Only these, with a picture for each image channel. By default all, with one picture.'),
  pointer: z
    .string()
    .max(1000)
    .regex(/^(\/.*)?$/, 'A JSON pointer begins with a slash')
    .optional()
    .describe('A JSON pointer, such as /entities/3, to get only that part of each state.'),
  max_side: z.int().min(32).max(1568).default(768).describe('The longest side of a picture, in pixels.'),
};
