import { MessageSquareShare } from 'lucide-react';
import { isForeign } from '#shared/data/file-status.ts';
import { showDialog } from '../../sdk/dialog.ts';
import type { Feature } from '../../sdk/feature.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { IconButton } from '../../ui/Button.tsx';
import { ReviewDialog } from './ReviewDialog.tsx';
import { ReviewToasts } from './ReviewToasts.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    review: object;
  }
}

function ReviewButton() {
  const label = 'Ask for a review of the range…';
  return (
    !isForeign(useSourceInfo().file) && (
      <IconButton icon={MessageSquareShare} label={label} onClick={() => showDialog({ kind: 'review' })} />
    )
  );
}

export const review: Feature = {
  commands: {
    File: ({ source, dock }) => [
      {
        id: 'review',
        title: 'Ask for a review…',
        keywords: 'awcp delegate agent annotate range',
        run: dock && !isForeign(source?.file) && (() => showDialog({ kind: 'review' })),
      },
    ],
  },
  dialogs: { review: { View: ReviewDialog, needsSource: true } },
  rangeTools: ReviewButton,
  toasts: ReviewToasts,
};
