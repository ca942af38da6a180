import { MessageSquareShare } from 'lucide-react';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ReviewDialog } from './ReviewDialog.tsx';
import { ReviewToasts } from './ReviewToasts.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    review: object;
  }
}

export const review: Feature = {
  commands: {
    File: ({ dock }) => [
      {
        id: 'review',
        title: 'Ask for a review…',
        keywords: 'awcp delegate agent annotate range',
        run: dock && (() => showDialog({ kind: 'review' })),
      },
    ],
  },
  dialogs: { review: { View: ReviewDialog, needsSource: true } },
  rangeTools: () => (
    <IconButton
      icon={MessageSquareShare}
      label="Ask for a review of the range…"
      onClick={() => showDialog({ kind: 'review' })}
    />
  ),
  toasts: ReviewToasts,
};
