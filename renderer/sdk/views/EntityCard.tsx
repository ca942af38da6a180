import './entity.css';
import { clsx } from 'clsx';
import { X, Zap } from 'lucide-react';
import { Fragment } from 'react';
import { splitUnit } from '#shared/awp/units.ts';
import { formatNumber, words } from '#shared/base/format.ts';
import type { Entity, Relation, SceneGraph } from '#shared/codecs/kinds/scene.ts';
import { composeAction } from '../draft.ts';
import { patchSource, useSession, useSourceInfo } from '../source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { useColorScheme } from '../../ui/colors.ts';
import { controllerOf, entityColor, formatPosition, useOwnEmbodiments } from './entity-look.ts';
import { previewJson } from '../../ui/json-rows.ts';

/** Of the state's keys, of the relations and of the affordances. The channel's JSON viewer has them all. */
const MAX_LISTED = 24;

export function EntitySwatch({ entity }: { entity: Entity }) {
  useColorScheme();
  return <span className="entity-swatch" style={{ background: entityColor(entity) }} />;
}

/** What the world says of an entity, and what can be done with it. */
export function EntityCard({
  entity,
  graph,
  className,
}: {
  entity: Entity;
  graph: SceneGraph;
  className?: string;
}) {
  const { id, control } = useSourceInfo();
  const session = useSession();
  const select = (selectedEntity?: string) => patchSource(id, { selectedEntity });
  const { pose, size_m, state, affordances } = entity;
  const controller = controllerOf(entity, useOwnEmbodiments());
  const relations = graph.relations.filter(
    ({ subject, object }) => subject === entity.id || object === entity.id,
  );

  const unlisted = Object.keys(state).length - MAX_LISTED;
  const facts = [
    ['controlled by', controller?.word],
    ['position', pose && formatPosition(pose.p_m)],
    ['frame', pose?.frame],
    ['size', size_m && `${size_m.map(formatNumber).join(' × ')} m`],
    ...Object.entries(state)
      .slice(0, MAX_LISTED)
      .map(([key, value]) => {
        const { name, unit = '' } = splitUnit(key);
        return [words(name), `${previewJson(value, false)} ${unit}`];
      }),
    ['and', unlisted > 0 ? `${unlisted} more` : undefined],
  ].filter(([, value]) => value !== undefined);

  const link = (other: string) => (
    <button
      type="button"
      className="entity-link"
      disabled={!graph.entities.has(other)}
      onClick={() => select(other)}
    >
      {other}
    </button>
  );
  const sentence = ({ type, subject, object }: Relation) =>
    subject === entity.id ? (
      <>
        {words(type)} {link(object)}
      </>
    ) : (
      <>
        {link(subject)} {words(type)} this
      </>
    );

  return (
    <section className={clsx('entity-card', className)} aria-label={`Entity ${entity.id}`}>
      <header className="row">
        <EntitySwatch entity={entity} />
        <strong className="clip">{entity.id}</strong>
        <span className="muted clip grow">{entity.class}</span>
        <IconButton icon={X} label="Clear the selection" onClick={() => select()} />
      </header>
      {affordances.length > 0 && (
        <div className="entity-affordances">
          {affordances.slice(0, MAX_LISTED).map((type) => {
            const isGranted = control !== undefined && session?.actionTypes.includes(type);
            return (
              <Button
                key={type}
                icon={Zap}
                disabled={!isGranted}
                title={isGranted ? 'Write this action in the console' : `This session may not send ${type}`}
                onClick={() => composeAction(id, type, { id: entity.id, pose })}
              >
                {type}
              </Button>
            );
          })}
          {affordances.length > MAX_LISTED && (
            <span className="muted">and {affordances.length - MAX_LISTED} more</span>
          )}
        </div>
      )}
      <dl className="facts">
        {facts.map(([name, value], index) => (
          <Fragment key={index}>
            <dt className="clip">{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      {relations.length > 0 && (
        <ul className="muted" aria-label="Relations">
          {relations.slice(0, MAX_LISTED).map((relation, index) => (
            <li key={index}>{sentence(relation)}</li>
          ))}
          {relations.length > MAX_LISTED && <li>and {relations.length - MAX_LISTED} more</li>}
        </ul>
      )}
    </section>
  );
}
