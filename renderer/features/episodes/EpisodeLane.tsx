import { useEffect, useState } from 'react';
import { markedId, type Labels } from '#shared/episodes/episode.ts';
import { engine } from '../../sdk/engine.ts';
import type { LaneProps } from '../../sdk/feature.ts';
import { sourceIdOf, useSourceInfo } from '../../sdk/source.ts';
import { attempt } from '../../sdk/studio.ts';
import { placeIn } from '../../sdk/time-scale.ts';
import { Lane, Mark } from '../../sdk/views/Lane.tsx';
import { useEditCount } from './use-episodes.ts';

const TONES = {
  success: 'good',
  failure: 'warn',
  discard: 'muted',
  interrupted: 'muted',
  open: 'accent',
} as const;

function Episodes({ axis, lanes }: LaneProps) {
  const id = sourceIdOf(useSourceInfo().id);
  const editCount = useEditCount(id);
  const [labels, setLabels] = useState<Labels>({});
  useEffect(() => attempt(engine.episodeLabels(id).then(setLabels)), [id, editCount]);
  return (
    <Lane name="Episodes">
      {lanes?.episodes.map(({ fromNs, toNs, number, ending = 'open' as const }) => {
        const outcome = labels[markedId(fromNs)] ?? ending;
        return (
          <Mark
            key={fromNs}
            className="lane-span"
            style={placeIn(axis.view, fromNs, Math.min(axis.endNs, toNs))}
            label={`Episode ${number}: ${outcome}`}
            tone={TONES[outcome]}
            onClick={() => axis.go({ timeNs: fromNs })}
          >
            {number} {outcome}
          </Mark>
        );
      })}
    </Lane>
  );
}

/** The episodes that an operator marked, with the labels that they have now. */
export const EpisodeLane = (props: LaneProps) => props.lanes?.episodes[0] && <Episodes {...props} />;
