import type { Feature } from '../../sdk/feature.ts';
import { SHORTCUTS } from '../../sdk/shortcuts.ts';
import { KeySection } from '../../sdk/views/KeySection.tsx';
import { ApprovalSettings } from './ApprovalSettings.tsx';
import { ApprovalsButton } from './ApprovalsButton.tsx';
import { ApproveScreen } from './ApproveScreen.tsx';

export const approvals: Feature = {
  screen: ({ engine, overview }) => overview === 'approve' && <ApproveScreen studio={engine} />,
  titleItems: ({ engine }) => <ApprovalsButton approvals={engine.approvals} />,
  settings: ApprovalSettings,
  shortcutSections: () => (
    <KeySection
      title="Inbox"
      rows={[
        ['Approve', SHORTCUTS.approve],
        ['Deny', SHORTCUTS.deny],
        ['Choose a request, in the list', 'ArrowUp', 'ArrowDown'],
      ]}
    />
  ),
};
