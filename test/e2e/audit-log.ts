import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Every message in a world's own audit logs. */
export const audited = ({ auditDir }) =>
  readdirSync(auditDir)
    .flatMap((name) => readFileSync(join(auditDir, name), 'utf8').split('\n').slice(0, -1))
    .map((line) => JSON.parse(line).body);

/** The last status that the world logged for an action. */
export const endingIn = (world, id) =>
  audited(world).findLast(({ params }) => params?.action_id === id && params.state)?.params;
