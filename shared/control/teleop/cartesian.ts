// Ties a robot model's joints to a mapping's fields, so that the sticks move a link instead of a joint each.
import type { Channel } from '../../awp/schemas/manifest.ts';
import { declined } from '../../base/problem.ts';
import { chainTo } from '../../robots/jogging.ts';
import { jointValuesIn, matchJoints } from '../../robots/joint-values.ts';
import type { RobotModel } from '../../robots/model.ts';
import type { Mapping } from './mapping.ts';
import { toSetpoint } from './mixing.ts';
import { controlAt } from './proposed-fields.ts';

const SPEEDS = { speedMps: 0.1, turnRadps: 0.4 };

export function withoutCartesian({ cartesian, fields, ...mapping }: Mapping): Mapping {
  return { ...mapping, fields: fields.map(({ joint, ...field }) => field) };
}

/** Joints are matched to fields as the 3D view matches them to measurements. Throws if one has no field. */
export function withCartesian(given: Mapping, channel: Channel, model: RobotModel, link: string): Mapping {
  const mapping = withoutCartesian(given);
  const numbered = toSetpoint(
    mapping.fields,
    mapping.fields.map((_, at) => at + 1),
  );
  const values = jointValuesIn('', channel.schema, numbered).map((value) => ({ ...value, isPosition: true }));
  const matches = matchJoints(model, values);
  const chain = chainTo(model, link);
  const fields = [...mapping.fields];
  for (const { name, mimic } of chain.filter(({ type }) => type !== 'fixed')) {
    const at = (matches.get(name)?.value?.value ?? NaN) - 1;
    const field = fields[at];
    if (!field || mimic)
      throw declined(`${link} cannot be jogged`, {
        detail: `No field of ${channel.id} commands the joint ${name}, in radians or metres.`,
        advice: 'Choose a link nearer to the base.',
      });
    fields[at] = { ...field, joint: name };
  }
  return {
    ...mapping,
    fields,
    nextGroup: mapping.nextGroup.length > 0 ? mapping.nextGroup : ['GamepadDpadRight', 'KeyG'],
    cartesian: {
      ...SPEEDS,
      // Pushed forward or to the right, a tilt axis turns the link that way.
      controls: [controlAt(0), controlAt(1), controlAt(2), controlAt(5, true), controlAt(4), controlAt(3)],
      ...given.cartesian,
      link,
      chain: chain.map(({ name, type, origin: { p_m, q }, axis, limits }) => ({
        name,
        type,
        origin: { p_m, q },
        axis,
        limits,
      })),
    },
  };
}
