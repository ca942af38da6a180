import { useState, type SubmitEvent } from 'react';
import type { AdminOperation } from '#shared/awp/schemas/common.ts';
import type { Embodiment, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import {
  defaultChoices,
  fitChoices,
  isSeed,
  offeredAdmin,
  readableChannels,
  type SessionChoices,
  textTask,
} from '#shared/awp/choices.ts';
import { formatRate } from '#shared/base/format.ts';
import type { ManifestChange } from '#shared/model/manifest-changes.ts';
import { engine } from '../../sdk/engine.ts';
import { useLiveSource, patchSource } from '../../sdk/source.ts';
import { attemptUnlessRefused, useStudio } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox, Labelled, NumberInput, Segmented, type Typed } from '../../ui/inputs.tsx';
import { Badge, Note, ProblemNote } from '../../ui/messages.tsx';
import { ManifestChanges } from './ManifestChanges.tsx';

const ADMIN_MEANING: Record<AdminOperation, string> = {
  snapshot: 'save the world’s state',
  restore: 'put a snapshot back; exclusive',
  reset: 'start the world afresh; exclusive',
  tick: 'advance a world that has several sessions; exclusive',
};

const toggled = <Item,>(items: Item[], item: Item, isOn: boolean) => [
  ...items.filter((other) => other !== item),
  ...(isOn ? [item] : []),
];

export function SessionForm({ manifest, changes }: { manifest: WorldManifest; changes: ManifestChange[] }) {
  const { id, address, status, choices: previous } = useLiveSource();
  const saved = useStudio(
    ({ engine: state }) => state?.savedWorlds.find(({ url }) => url === address.url)?.choices,
  );
  const [initial] = useState<SessionChoices>(() =>
    fitChoices(manifest, previous ?? saved ?? defaultChoices(manifest, 'observer')),
  );
  const [mode, setMode] = useState(initial.mode);
  const [embodiments, setEmbodiments] = useState(initial.embodiments);
  const [declined, setDeclined] = useState(() =>
    readableChannels(manifest, initial.embodiments)
      .map((channel) => channel.id)
      .filter((name) => !initial.subscribe.some(({ channel }) => channel === name)),
  );
  const [admin, setAdmin] = useState(initial.admin ?? []);
  const [seed, setSeed] = useState<Typed>(initial.seed);
  const [task, setTask] = useState(initial.task?.content[0]?.text ?? '');
  const [inlineOnly, setInlineOnly] = useState(initial.inlineOnly ?? false);

  const { world, capabilities = {} } = manifest;
  const isAgent = embodiments.length > 0;
  const channels = readableChannels(manifest, embodiments);
  const offered = offeredAdmin(manifest, mode, isAgent);

  // Only members of one multi-bind group go together; choosing another starts a new set.
  const bind = ({ id: chosen, multi_bind_group: group }: Embodiment, isOn: boolean) => {
    const partners = manifest.embodiments
      .filter((other) => group !== undefined && other.multi_bind_group === group)
      .map((other) => other.id);
    setEmbodiments(
      toggled(
        embodiments.filter((bound) => partners.includes(bound)),
        chosen,
        isOn,
      ),
    );
  };
  const open = (event: SubmitEvent) => {
    event.preventDefault();
    const choices: SessionChoices = {
      mode,
      embodiments,
      subscribe: channels
        .filter((channel) => !declined.includes(channel.id))
        .map(
          ({ id: channel }) =>
            initial.subscribe.find((earlier) => earlier.channel === channel) ?? { channel },
        ),
      admin: admin.filter((operation) => offered.includes(operation)),
      seed: typeof seed === 'number' ? seed : undefined,
      task: isAgent ? textTask(task) : undefined,
      inlineOnly,
    };
    patchSource(id, { cursor: 'live', draft: undefined });
    attemptUnlessRefused(engine.open(id, choices));
  };

  return (
    <form className="stack session-form" onSubmit={open}>
      <header>
        <h2 className="clip">{world.name}</h2>
        <p className="muted clip">
          {world.version} · {world.vendor} · AWP {manifest.protocol_version} · {address.url}
        </p>
      </header>
      {changes.length > 0 && <ManifestChanges changes={changes} />}

      <div className="row session-modes">
        <div className="labelled">
          <span>Role</span>
          <Segmented
            label="Role"
            value={isAgent ? 'agent' : 'observer'}
            options={[
              { value: 'observer', label: 'Observer' },
              { value: 'agent', label: 'Agent' },
            ]}
            onChange={(role) => setEmbodiments(defaultChoices(manifest, role).embodiments)}
          />
        </div>
        <div className="labelled">
          <span>Time model</span>
          <Segmented label="Time model" value={mode} options={manifest.time_models} onChange={setMode} />
        </div>
      </div>
      <p className="muted">
        {isAgent
          ? 'An agent holds its embodiments and can move them.'
          : 'An observer receives channels and can move nothing.'}
      </p>

      {isAgent && (
        <fieldset className="stack">
          <legend>Embodiments</legend>
          {manifest.embodiments.map((embodiment) => (
            <Checkbox
              key={embodiment.id}
              checked={embodiments.includes(embodiment.id)}
              onChange={(isOn) => bind(embodiment, isOn)}
            >
              <code>{embodiment.id}</code>
              <span className="muted clip grow">{embodiment.kind}</span>
              {embodiment.shared_control && <Badge title={embodiment.arbitration}>shared</Badge>}
              {embodiment.multi_bind_group && (
                <Badge title="Members of one group can be bound together">
                  group {embodiment.multi_bind_group}
                </Badge>
              )}
            </Checkbox>
          ))}
        </fieldset>
      )}

      <fieldset className="stack">
        <legend>Channels</legend>
        {channels.map((channel) => (
          <Checkbox
            key={channel.id}
            checked={!declined.includes(channel.id)}
            onChange={(isOn) => setDeclined(toggled(declined, channel.id, !isOn))}
          >
            <code>{channel.id}</code>
            <span className="muted clip grow">{channel.modality}</span>
            <span className="muted">
              {mode === 'lockstep' || channel.rate_hz === null ? 'per tick' : formatRate(channel.rate_hz)}
            </span>
          </Checkbox>
        ))}
      </fieldset>

      <details open={admin.length > 0 || undefined}>
        <summary>Admin grants, seed and task</summary>
        <div className="stack">
          {offered.map((operation) => (
            <Checkbox
              key={operation}
              checked={admin.includes(operation)}
              onChange={(isOn) => setAdmin(toggled(admin, operation, isOn))}
            >
              <code>{operation}</code>
              <span className="muted">{ADMIN_MEANING[operation]}</span>
            </Checkbox>
          ))}
          {offered.length > 0 && (
            <p className="muted">While this session holds an exclusive grant, no other agent can.</p>
          )}
          {capabilities.seed && (
            <Labelled label="Seed">
              <NumberInput
                placeholder="the world’s own"
                aria-invalid={!isSeed(seed)}
                value={seed}
                onChange={setSeed}
              />
            </Labelled>
          )}
          {capabilities.task && isAgent && (
            <Labelled label="Task">
              <textarea
                className="input"
                rows={2}
                value={task}
                onChange={({ target }) => setTask(target.value)}
              />
            </Labelled>
          )}
          <Checkbox checked={inlineOnly} onChange={setInlineOnly}>
            Keep frames on the control connection
          </Checkbox>
        </div>
      </details>

      {isAgent && mode === 'lockstep' && manifest.tick_authority === 'barrier' && (
        <Note tone="warn">
          <strong>Binding will freeze the other agents</strong>
          <p>
            This world advances only when every bound session ticks. Until you step, everyone else waits. An
            observer holds nobody up.
          </p>
        </Note>
      )}
      {status.problem && <ProblemNote problem={status.problem} />}
      <Button type="submit" look="primary" autoFocus disabled={status.phase === 'opening' || !isSeed(seed)}>
        {isAgent ? `Open as agent of ${embodiments.join(' and ')}` : 'Open as observer'}
      </Button>
    </form>
  );
}
