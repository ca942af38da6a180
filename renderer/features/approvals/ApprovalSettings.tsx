import type { EngineState } from '#shared/api/engine.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { OperatorFields } from './OperatorFields.tsx';

export function ApprovalSettings({ engine: { approvals } }: { engine: EngineState }) {
  return (
    <>
      <h3 className="heading">Approvals</h3>
      <OperatorFields {...approvals} />
      {approvals.keptUrls.map((url) => (
        <div key={url} className="row">
          <code className="clip grow">{url}</code>
          <Button onClick={() => attempt(engine.forgetApproverToken(url))}>Forget its approver token</Button>
        </div>
      ))}
    </>
  );
}
