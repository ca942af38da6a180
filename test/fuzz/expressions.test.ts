import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExpressionError } from '#shared/expressions/error.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import { inspect } from '#shared/expressions/inspection.ts';
import { SIGNATURES } from '#shared/expressions/signatures.ts';
import { memoryFeed, samplesOf } from '#test/support/feeds.ts';
import { holds } from './holds.ts';

const frames = [-2, 0, 0.5, 3, 7].map((x, at) => [
  'a',
  at,
  { x, v: [x, 1, -x], q: [0, 0, x, 1], on: x > 0, say: `${x}` },
]);

test('any text is an expression that can be evaluated, or a mistake with a place in it', async () => {
  const words = [
    'a.x',
    'a.v',
    'a.q',
    'a.on',
    'a.say',
    'a',
    '0',
    '2',
    'null',
    '"0"',
    '"',
    'channel(',
    ...'+-*/%<!?:,.()[]',
    '&&',
    '==',
    '??',
  ];
  const pieces = fc.oneof(
    fc.constantFrom(...words),
    fc.constantFrom(...Object.keys(SIGNATURES).map((name) => `${name}(`)),
    fc.string({ maxLength: 2 }),
  );
  const closed = (text) => text + ')'.repeat(Math.max(0, text.split('(').length - text.split(')').length));
  const texts = fc.array(pieces, { maxLength: 6 }).map((all) => closed(all.join('')));
  await holds(
    fc.property(texts, (text) => {
      const feed = memoryFeed(frames);
      const { description, mistake } = inspect(new Evaluator(feed), { text, caret: text.length }, () => true);
      if (mistake) expect(mistake.place[1]).toBeLessThanOrEqual(text.length);
      else if (description.channel) expect(samplesOf(feed, text)).toHaveLength(frames.length);
      else expect(() => samplesOf(feed, text)).toThrow(ExpressionError);
    }),
    3000,
  );
});

test('arithmetic and conditions give what JavaScript does', async () => {
  const { number } = fc.letrec((tie) => ({
    number: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('a.x', 'a.v[2]', '2', '0.5'),
      fc.tuple(tie('number'), fc.constantFrom('+', '-', '*'), tie('number')).map((parts) => parts.join(' ')),
      tie('number').map((text) => `abs(-(${text}))`),
      fc
        .tuple(tie('condition'), tie('number'), tie('number'))
        .map(([test, yes, no]) => `(${test} ? ${yes} : ${no})`),
    ),
    condition: fc.oneof(
      { maxDepth: 4 },
      fc.constant('!a.on'),
      fc
        .tuple(tie('number'), fc.constantFrom('<', '<=', '>', '>=', '==', '!='), tie('number'))
        .map((parts) => parts.join(' ')),
      fc
        .tuple(tie('condition'), fc.constantFrom('&&', '||'), tie('condition'))
        .map((parts) => parts.join(' ')),
    ),
  }));
  await holds(
    fc.property(number, (part) => {
      const text = `a.x + ${part}`;
      fc.pre(text.length <= 1000);
      const inJavaScript = new Function('a', 'abs', `return ${text}`);
      const expected = frames.map(([, , a]) => inJavaScript(a, Math.abs) + 0);
      expect(samplesOf(memoryFeed(frames), text).map((value) => value + 0)).toEqual(expected);
    }),
    300,
  );
});
