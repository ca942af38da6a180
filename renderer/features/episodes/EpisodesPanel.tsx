import './episodes.css';
import { Clapperboard, Download, Plus, Scissors, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { formatCount } from '#shared/base/format.ts';
import { CUT, type Episode } from '#shared/episodes/episode.ts';
import { goTo } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { patchSource, sourceIdOf, useSource, useSourceInfo } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Empty, Loading, ProblemNote } from '../../ui/messages.tsx';
import { EpisodeRow } from './EpisodeRow.tsx';
import { useEpisodes } from './use-episodes.ts';

const PAGE = 60;

export default function EpisodesPanel() {
  const { id, file } = useSourceInfo();
  const range = useSource((state) => state.range);
  const [count, setCount] = useState(PAGE);
  const [openId, setOpenId] = useState<string>();
  const { episodes, canUndo, problem, reviewOf, edit, undo } = useEpisodes(count);
  if (problem) return <ProblemNote problem={problem} />;
  if (!episodes) return <Loading />;

  const shown = episodes.slice(0, count);
  const trims = shown.flatMap((episode) => {
    const active = reviewOf(episode)?.active;
    return active ? { id: episode.id, ...active } : [];
  });
  const successes = episodes.filter(({ outcome }) => outcome === 'success').length;
  function addRange(): void {
    if (!range) return;
    const cutId = CUT + crypto.randomUUID();
    edit({
      ...{ id: cutId, session: file?.sessions?.shown?.id, outcome: 'success' },
      ...{ fromNs: Math.ceil(range.fromNs), toNs: Math.floor(range.toNs) },
    });
    setOpenId(cutId);
  }
  function open({ id: episodeId, fromNs, toNs }: Episode): void {
    setOpenId(episodeId === openId ? undefined : episodeId);
    if (episodeId === openId) return;
    patchSource(id, { range: { fromNs, toNs } });
    goTo(id, { timeNs: fromNs });
  }
  const isNewRange =
    range && !episodes.some(({ fromNs, toNs }) => fromNs === range.fromNs && toNs === range.toNs);
  return (
    <>
      <div className="toolbar">
        <span className="muted clip grow episode-tally">
          {successes} of {episodes.length} succeeded
        </span>
        <IconButton
          icon={Plus}
          label="Make the timeline’s range an episode"
          disabled={!isNewRange}
          onClick={addRange}
        />
        <IconButton
          icon={Scissors}
          label={`Trim the idle ends of ${formatCount(trims.length, 'episode')}`}
          disabled={trims.length === 0}
          onClick={() => edit(...trims)}
        />
        <IconButton icon={Undo2} label="Undo the last change" disabled={!canUndo} onClick={undo} />
        <Button
          look="quiet"
          icon={Download}
          disabled={episodes.length === 0}
          onClick={() => showDialog({ kind: 'dataset', subject: { source: sourceIdOf(id) } })}
        >
          LeRobot…
        </Button>
      </div>
      {episodes.length === 0 ? (
        <Empty icon={Clapperboard} title="No episodes">
          Mark them while you drive, or hold Shift, drag across the timeline, and make that range one.
        </Empty>
      ) : (
        <ul className="fill scroll" aria-label="Episodes">
          {shown.map((episode) => (
            <EpisodeRow
              key={episode.id}
              {...{ episode, range }}
              review={reviewOf(episode)}
              isOpen={episode.id === openId}
              onOpen={() => open(episode)}
              onEdit={(change) => edit({ id: episode.id, ...change })}
            />
          ))}
          {episodes.length > count && (
            <li className="episode-editor">
              <Button onClick={() => setCount(count + PAGE)}>Show older ones</Button>
            </li>
          )}
        </ul>
      )}
    </>
  );
}
