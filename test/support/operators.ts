import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Inbox } from '#main/control/approvals/inbox.ts';
import { Teleop } from '#main/control/teleop/teleop.ts';
import { InputReader } from '#shared/control/teleop/input.ts';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { checkedFold } from '#test/support/folds.ts';
import { eventually } from './links.ts';
import { scratchFolder } from './processes.ts';

export const DEADMAN = 'GamepadLeftBumper';
export const FAST = 'GamepadRightBumper';

/** A sample with a pad plugged in and the window in focus. */
export const input = (screen = {}, keys = [], more = {}) => ({
  ...new InputReader().read({ screen, keys, hasFocus: true }),
  pad: '0:pad',
  ...more,
});

/** What the rules find in a source's entries. */
export function findingsIn(entries) {
  const fold = checkedFold();
  for (const [at, entry] of entries.entries()) fold.apply({ timeNs: at + 1, ...entry });
  return fold.findings.groupsAt(Infinity).map(({ rule, title, detail }) => `${rule} ${title}: ${detail}`);
}

/** A stall of the world's watchdog ends the action. */
const STALLS = ['stale-input', 'stale-view', 'window-lost', 'action-ended'];

/** Someone who drives a watched link in real time, by the proposed mapping of an action type. */
export function operatorOf({ link, entries }, embodiment, type, changes = {}) {
  const teleop = new Teleop({ record: (entry) => entries.push(entry) });
  onTestFinished(() => teleop.close());
  const address = 'ws://the-world';
  const proposal = proposeMappings(link.manifest, embodiment, false).find((each) => each.type === type);
  const mapping = confirmMapping({ ...proposal, ...changes }, link.manifest, address);
  let now = input();
  return {
    teleop,
    /** Holds the controls until an assertion passes. It arms again only after a stall, which may rightly disarm. */
    holdUntil: (sample, assertion) =>
      eventually(async () => {
        const { phase, cause } = teleop.status;
        if (phase === 'disarmed' && (cause === undefined || STALLS.includes(cause))) {
          now = input();
          await teleop.arm({ controls: link.controls(), mapping, address, sample: async () => now });
        }
        now = sample;
        expect(teleop.status.phase).toBe('armed');
        await assertion();
      }),
  };
}

/** The newest JSON payload of a channel. */
export const latestOf = ({ link }, channel) =>
  JSON.parse(Buffer.from(link.controls().latest(channel).frame.payload));

/** An inbox with everything that it has reported, closed after the test. */
export function watchedInbox(options = {}) {
  const { historyPath = join(scratchFolder(), 'approvals.json') } = options;
  const [entries, alerts] = [[], []];
  let connections = 100;
  const inbox = new Inbox({ onAlert: (alert) => alerts.push(alert), ...options, historyPath });
  onTestFinished(() => inbox.close());
  const add = (world, url, token) =>
    inbox.add(world, {
      address: { url },
      token,
      record: (entry) => entries.push(entry),
      nextConnection: () => ++connections,
    });
  const phaseOf = (world) => inbox.state.worlds.find((each) => each.world === world).phase;
  const reaches = (world, phase) => eventually(() => expect(phaseOf(world)).toBe(phase));
  return {
    inbox,
    entries,
    alerts,
    historyPath,
    add,
    reaches,
    join: (world, url, token) => (add(world, url, token), reaches(world, 'online')),
    cards: (count) => eventually(() => (expect(inbox.state.cards).toHaveLength(count), inbox.state.cards)),
  };
}
