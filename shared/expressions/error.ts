import { closest, distance } from 'fastest-levenshtein';
import { ProblemError } from '../base/problem.ts';

/** Characters of an expression, from the first up to but not including the second. */
export type Place = readonly [from: number, to: number];

/** An `ExpressionError` as plain data. */
export interface Mistake {
  title: string;
  advice?: string;
  place: Place;
  isAbsent: boolean;
}

const LISTED_NAMES = 8;

/** What is wrong with an expression, and where. */
export class ExpressionError extends ProblemError {
  readonly place: Place;
  /** The expression may be sound, and this source lacks what it names. */
  readonly isAbsent: boolean;

  constructor(
    title: string,
    place: Place,
    { advice, isAbsent = false }: { advice?: string; isAbsent?: boolean } = {},
  ) {
    super({ kind: 'invalid-input', title, advice });
    [this.place, this.isAbsent] = [place, isAbsent];
  }

  get mistake(): Mistake {
    const { problem, place, isAbsent } = this;
    return { title: problem.title, advice: problem.advice, place, isAbsent };
  }

  /** Adds the place to the problem, for those who see no field with the text in it. */
  locate(text: string): this {
    const [from, to] = this.place;
    const part = text.slice(from, to).trim();
    this.problem.detail = `${part ? `See “${part}”, at` : 'At'} character ${from + 1} of: ${text}`;
    return this;
  }
}

/** The source declares a channel, and has no frame of it. */
export class SilentChannelError extends ExpressionError {
  constructor(channel: string, place: Place) {
    super(`“${channel}” has no frames`, place, { isAbsent: true });
  }
}

/** The nearest of the names that there are, or else the first few. */
export function suggest(name: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return undefined;
  const nearest = names.find((each) => each.startsWith(`${name}_`)) ?? closest(name, names);
  if (
    nearest.startsWith(name) ||
    distance(name, nearest) <= (name.length < 4 ? 1 : Math.max(2, name.length / 3))
  )
    return `Did you mean “${nearest}”?`;
  const more = names.length > LISTED_NAMES ? `, and ${names.length - LISTED_NAMES} more` : '';
  return `There ${names.length > 1 ? 'are' : 'is'}: ${names.slice(0, LISTED_NAMES).join(', ')}${more}.`;
}
