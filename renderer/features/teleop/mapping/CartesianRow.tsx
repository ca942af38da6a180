import { withCartesian, withoutCartesian } from '#shared/control/teleop/cartesian.ts';
import { commandChannelOf } from '#shared/control/teleop/mapping.ts';
import { declined } from '#shared/base/problem.ts';
import { chainTo } from '#shared/robots/jogging.ts';
import { useRobots } from '../../../sdk/robots.ts';
import { reportProblem } from '../../../sdk/studio.ts';
import { Select } from '../../../ui/inputs.tsx';
import { Bounded } from '../look/Bounded.tsx';
import type { Editing } from './editors.tsx';

const NONE = { value: '', label: 'none' };

/** Offered where the world has a robot model. */
export function CartesianRow({ mapping, manifest, edit }: Editing) {
  const { robots } = useRobots();
  const channel = commandChannelOf(manifest, mapping.type);
  const { cartesian } = mapping;
  const links = robots.flatMap(({ model, binding }) =>
    model ? model.joints.map(({ child: link }) => ({ link, model, binding })) : [],
  );
  if (!channel || (links.length === 0 && !cartesian)) return null;
  const choose = (name: string) => {
    const { model, binding } = links.find(({ link }) => link === name) ?? {};
    try {
      const adjusted = (model ? chainTo(model, name) : []).find((joint) => {
        const { scale = 1, offset = 0 } = binding?.joints?.[joint.name] ?? {};
        return scale !== 1 || offset !== 0;
      });
      if (adjusted)
        throw declined(`${name} cannot be jogged`, {
          detail: `The joint ${adjusted.name} has a scale or an offset, so the world and the model count it differently.`,
        });
      const next = model ? withCartesian(mapping, channel, model, name) : withoutCartesian(mapping);
      edit({ fields: next.fields, nextGroup: next.nextGroup, cartesian: next.cartesian });
    } catch (error) {
      reportProblem(error);
    }
  };
  const names = new Set([...links.map(({ link }) => link), cartesian?.link ?? []].flat());
  return (
    <div className="row">
      <span className="muted">Jog the link</span>
      <Select<string>
        label="Jog the link"
        options={[NONE, ...names]}
        value={cartesian?.link ?? ''}
        onChange={choose}
      />
      {cartesian && (
        <>
          <Bounded
            label="Jogging speed"
            unit="m/s"
            range={[0, Infinity]}
            value={cartesian.speedMps}
            onChange={(speedMps) => edit({ cartesian: { ...cartesian, speedMps } })}
          />
          <Bounded
            label="Jogging turn rate"
            unit="rad/s"
            range={[0, Infinity]}
            value={cartesian.turnRadps}
            onChange={(turnRadps) => edit({ cartesian: { ...cartesian, turnRadps } })}
          />
          <span className="muted">No joint moves faster than its scale.</span>
        </>
      )}
    </div>
  );
}
