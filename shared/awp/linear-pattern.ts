// A world's `pattern`s, run on RE2: in linear time, and with that time counted.
import type { CodeOptions } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import type { Budget } from './schema-cost.ts';

const INSTRUCTIONS_PER_PART = 16;
const INSTRUCTIONS_PER_STEP = 8;
/** RE2 refuses more. */
const MOST_REPEATS = 1000;
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|./gs;

/** RE2 writes a repeat out in full, so a short pattern can be a long program. */
function expandedLength(pattern: string): number {
  const outer: number[] = [];
  let [length, lastLength] = [0, 0];
  for (const [token, least, most] of pattern.matchAll(TOKEN)) {
    if (least !== undefined) {
      const repeats = Math.max(1, Number(least), Number(most ?? 0));
      if (repeats <= MOST_REPEATS) length += lastLength * (repeats - 1);
    } else if (token === '(') {
      outer.push(length);
      length = lastLength = 0;
    } else if (token === ')') {
      lastLength = length + 1;
      length = lastLength + (outer.pop() ?? 0);
    } else {
      length += lastLength = 1;
    }
  }
  return outer.reduce((sum, each) => sum + each, length);
}

function compile(pattern: string): RE2JS | undefined {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(pattern));
  } catch {
    // This throws on a broken pattern. A sound one with lookaround or backreferences is left to the world.
    new RegExp(pattern, 'u');
    return undefined;
  }
}

export function linearRegExp(
  spendParts: (count: number) => void,
  steps: Budget,
): NonNullable<CodeOptions['regExp']> {
  const create = (pattern: string) => {
    spendParts(pattern.length / INSTRUCTIONS_PER_PART);
    const length = expandedLength(pattern);
    spendParts(length / INSTRUCTIONS_PER_PART);
    const compiled = compile(pattern);
    const test = (text: string) => {
      steps.spend(((1 + text.length) * (1 + length)) / INSTRUCTIONS_PER_STEP);
      return compiled?.matcher(text).find() ?? true;
    };
    return { test, toString: () => pattern };
  };
  return Object.assign(create, { code: 'linearRegExp' });
}
