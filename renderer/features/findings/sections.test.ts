import { expect, it } from 'vitest';
import { conversation, richManifest } from '#test/support/conversation.ts';
import { findingSections } from './sections.ts';

const sectionsOf = (talk, isLive) =>
  findingSections(
    talk.findings(),
    talk.fold.sessions.upTo(Infinity).map(({ facts }) => facts),
    isLive,
  ).map(({ title, isPast, findings }) => [
    title.split(',')[0],
    isPast,
    findings.map(({ rule, count }) => `${rule} ×${count}`),
  ]);

it('puts a manifest’s fault behind the session that came after it was mended', () => {
  const talk = conversation();
  talk.initialize({ ...richManifest(), time_models: [] });
  talk.connection++;
  talk.open();
  expect(sectionsOf(talk, true)).toEqual([
    ['Session sess_1', false, []],
    ['A connection without a session', true, ['AWP-MAN-001 ×1']],
  ]);
});

it('counts a repeat in its own session, and a handshake as part of that', () => {
  const talk = conversation();
  for (const session_id of ['one', 'two']) {
    talk.connection++;
    talk.say('agent', { method: 'hello' });
    talk.open({ session_id });
    talk.say('agent', { method: 'hello' });
  }
  expect(sectionsOf(talk, false)).toEqual([
    ['Session two', false, ['AWP-CTL-002 ×2']],
    ['Session one', false, ['AWP-CTL-002 ×2']],
  ]);
});
