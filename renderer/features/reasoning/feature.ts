import { BookOpenText, Brain } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { query } from '../../sdk/query.ts';
import { lacksBasis } from '../../sdk/selected-action.ts';
import { ReasoningLane } from './ReasoningLane.tsx';

export const reasoning: Feature = {
  panels: {
    story: {
      title: 'Story',
      icon: BookOpenText,
      roomPx: 260,
      home: 'below',
      isEmpty: ({ selectedAction }) => !selectedAction,
      lacksData: async (id, { selectedAction: action }) =>
        action &&
        (await lacksBasis(id, action)) &&
        !(await query(id, 'story', { submittedNs: action.submittedNs }, 'live'))?.total,
      load: () => import('./StoryPanel.tsx'),
    },
    reasoning: {
      title: 'Reasoning',
      icon: Brain,
      roomPx: 260,
      home: 'below',
      load: () => import('./ReasoningPanel.tsx'),
    },
  },
  lanes: ReasoningLane,
};
