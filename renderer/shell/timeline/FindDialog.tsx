import { Command as Palette } from 'cmdk';
import { useState } from 'react';
import type { Place } from '#shared/model/timeline.ts';
import { formatTime, parseTime } from '#shared/base/format.ts';
import { goTo } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { query, useWatch } from '../../sdk/query.ts';
import { sourceState, useSourceInfo } from '../../sdk/source.ts';

const LISTED_MESSAGES = 50;
const LISTED_PLACES = 100;

/** Searches the whole source, whatever the cursor. */
export function FindDialog() {
  const { id, markers } = useSourceInfo();
  const [text, setText] = useState('');
  const [found, setFound] = useState<{ text: string; groups: Record<string, Place[]>; hasMore: boolean }>();

  useWatch(text, { on: [], ignoresCursor: true }, async (_, isCurrent) => {
    const search = { show: 'control' as const, search: text, expanded: [], start: 0, count: LISTED_MESSAGES };
    const [{ places, isComplete }, wire] = await Promise.all([
      query(id, 'places', { text, limit: LISTED_PLACES + 1 }, 'live'),
      text.length > 1 ? query(id, 'wire', search, 'live') : undefined,
    ]);
    const timeNs = parseTime(text);
    const groups = {
      Time:
        timeNs !== undefined && timeNs <= (sourceState(id).extent?.toNs ?? 0)
          ? [{ timeNs, label: 'Go to this time' }]
          : [],
      Marker: markers
        .filter(({ note }) => note.toLowerCase().includes(text.toLowerCase()))
        .map((each) => ({ timeNs: each.timeNs, label: each.note })),
      Found: places.slice(0, LISTED_PLACES),
      Wire: (wire?.rows ?? []).flatMap((row) =>
        row.kind === 'record' ? [{ timeNs: row.timeNs, label: `${row.title} · ${row.summary}` }] : [],
      ),
    };
    const hasMore = places.length > LISTED_PLACES || (wire?.total ?? 0) > LISTED_MESSAGES;
    if (isCurrent()) setFound({ text, groups, hasMore });
    return !isComplete || wire?.isComplete === false;
  });

  const choose = (place: Place) => {
    showDialog();
    goTo(id, place);
  };
  // Enter must not take a result of what was typed before.
  const groups = found?.text === text ? Object.entries(found.groups) : undefined;
  return (
    <Palette.Dialog
      open
      onOpenChange={() => showDialog()}
      label="Search and jump"
      shouldFilter={false}
      overlayClassName="backdrop"
      contentClassName="floating palette"
    >
      <Palette.Input
        value={text}
        onValueChange={setText}
        placeholder="An action, event, note or message; 1:23.5, tick 40 or line 120"
      />
      <Palette.List>
        <Palette.Empty className="menu-item muted">{groups ? 'Nothing found' : 'Searching…'}</Palette.Empty>
        {groups?.flatMap(([group, places]) =>
          places.map((place, index) => (
            <Palette.Item
              key={group + String(index)}
              value={group + String(index)}
              className="menu-item"
              onSelect={() => choose(place)}
            >
              <span className="muted palette-menu">{place.action ? 'Action' : group}</span>
              <span className="clip">{place.label}</span>
              <kbd>{formatTime(place.timeNs)}</kbd>
            </Palette.Item>
          )),
        )}
      </Palette.List>
      {groups && found?.hasMore && (
        <p className="menu-item muted">Only the first matches are listed. Add a word to narrow them.</p>
      )}
    </Palette.Dialog>
  );
}
