import { withCartesian, withoutCartesian } from '#shared/control/teleop/cartesian.ts';
import { commandChannelOf } from '#shared/control/teleop/mapping.ts';
import { twistOf } from '#shared/control/teleop/mixing.ts';
import { declined } from '#shared/base/problem.ts';
import { chainTo, followedAxes } from '#shared/robots/jogging.ts';
import { useRobots } from '../../../sdk/robots.ts';
import { reportProblem } from '../../../sdk/studio.ts';
import { Select } from '../../../ui/inputs.tsx';
import { ControlCells } from './ControlCells.tsx';
import { NONE, replaced, type Editing } from './editors.tsx';

const MOTIONS = ['x', 'y', 'z', 'roll', 'pitch', 'yaw'];

/** Offered where the world has a robot model. */
export function JogChoice({ mapping, manifest, edit }: Editing) {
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
      <span className="muted clip">
        {cartesian
          ? 'The sticks move it along the axes of the base. No joint moves faster than its scale.'
          : 'Choose one to move it in a straight line.'}
      </span>
    </div>
  );
}

/** The jogged link's rows of the mapping table. */
export function JogRows({
  mapping,
  edit,
  maxSpeedMps,
}: Omit<Editing, 'manifest'> & { maxSpeedMps?: number }) {
  const { cartesian } = mapping;
  if (!cartesian) return null;
  const change = (next: Partial<typeof cartesian>) => edit({ cartesian: { ...cartesian, ...next } });
  return cartesian.controls.slice(0, followedAxes(cartesian.chain)).map((control, at) => {
    const label = MOTIONS[at] ?? '';
    const [key, unit] = at < 3 ? (['speedMps', 'm/s'] as const) : (['turnRadps', 'rad/s'] as const);
    return (
      <tr key={label}>
        <th>
          {label} <span className="muted">of {cartesian.link}</span>
        </th>
        <ControlCells
          {...{ label, control, unit }}
          change={(next) => change({ controls: replaced(cartesian.controls, at, next) })}
          scale={cartesian[key]}
          onScale={(scale) => change({ [key]: scale })}
          rateFor={(input) => twistOf(mapping, input, maxSpeedMps)[at]}
        />
      </tr>
    );
  });
}
