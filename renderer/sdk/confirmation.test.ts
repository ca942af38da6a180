import { afterEach, expect, test } from 'vitest';
import { askFirst, useConfirmation } from './confirmation.ts';
import { announceWhile, useStudio } from './studio.ts';

const haveTaps = (...ids) => useStudio.setState({ engine: { taps: ids.map((id) => ({ id })), sources: [] } });
const isOpen = (id) => (engine) => engine.taps.some((tap) => tap.id === id);
const askedTitle = () => useConfirmation.getState().confirmation?.title;

afterEach(() => {
  useConfirmation.setState({ confirmation: undefined });
  useStudio.setState(useStudio.getInitialState(), true);
});

test('a question is withdrawn when its subject has gone', () => {
  haveTaps('a', 'b');
  askFirst({ title: 'Close a?' }, isOpen('a'));
  haveTaps('a');
  expect(askedTitle()).toBe('Close a?');
  haveTaps();
  expect(askedTitle()).toBeUndefined();
});

test('a later question outlasts the subject of an earlier one', () => {
  haveTaps('a', 'b');
  askFirst({ title: 'Close a?' }, isOpen('a'));
  askFirst({ title: 'Close b?' }, isOpen('b'));
  haveTaps('b');
  expect(askedTitle()).toBe('Close b?');
});

test('an undo is withdrawn when it can no longer be done', () => {
  haveTaps('a');
  announceWhile(
    () => isOpen('a')(useStudio.getState().engine),
    'Deleted',
    () => undefined,
  );
  expect(useStudio.getState().toasts).toMatchObject([{ news: 'Deleted' }]);
  haveTaps();
  expect(useStudio.getState().toasts).toEqual([]);
});
