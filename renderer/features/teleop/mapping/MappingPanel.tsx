import './mapping.css';
import { Check, Download, RotateCcw, Upload } from 'lucide-react';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { readableChannels } from '#shared/awp/choices.ts';
import { ProblemError } from '#shared/base/problem.ts';
import {
  confirmationOf,
  confirmMapping,
  exportMapping,
  INPUT_CHUNK,
  isSameDrive,
  type Mapping,
} from '#shared/control/teleop/mapping.ts';
import { mappingFaults } from '#shared/control/teleop/review.ts';
import { worldKey } from '#shared/api/preferences.ts';
import { engine } from '../../../sdk/engine.ts';
import { chooseMapping, useMappings } from '../state/mappings.ts';
import { useManifest, useSourceInfo } from '../../../sdk/source.ts';
import { attempt } from '../../../sdk/studio.ts';
import { Button, IconButton } from '../../../ui/Button.tsx';
import { chooseFiles, saveFile } from '../../../ui/files.ts';
import { Select } from '../../../ui/inputs.tsx';
import { Badge, ProblemNote } from '../../../ui/messages.tsx';
import { NothingToDrive } from '../look/teleop-look.tsx';
import { ActionButtons } from './ActionButtons.tsx';
import { JogChoice } from './Jogging.tsx';
import { ChunkResponse, FieldTable } from './FieldTable.tsx';
import { StudioButtons } from './StudioButtons.tsx';

const MAX_FILE_BYTES = 1024 * 1024;
const CONFIRMATIONS = {
  confirmed: { tone: 'good', label: 'Confirmed' },
  new: { tone: 'warn', label: 'Not confirmed' },
  'other-address': { tone: 'warn', label: 'Not confirmed here' },
  'schema-changed': { tone: 'warn', label: 'The schema has changed' },
} as const;

const nameOf = ({ embodiment, type }: Mapping) => `${embodiment} · ${type}`;

async function importInto(manifest: WorldManifest, address: string, proposals: Mapping[]): Promise<void> {
  const [file] = await chooseFiles({ accept: '.json' });
  if (!file) return;
  const refusal = (title: string, detail?: string) =>
    new ProblemError({ kind: 'invalid-input', title, detail });
  if (file.size > MAX_FILE_BYTES) throw refusal('The file is too large to be a mapping');
  const mapping = await engine.importMapping(await file.text());
  if (!proposals.some((each) => isSameDrive(each, mapping)))
    throw refusal(
      `The mapping is for ${nameOf(mapping)}`,
      `Here there is ${proposals.map(nameOf).join(', ')}.`,
    );
  chooseMapping(manifest, address, mapping);
}

export default function MappingPanel() {
  const manifest = useManifest();
  const { phase = 'disarmed', isStandingBy } = useSourceInfo().control?.teleop ?? {};
  const isArmed = phase !== 'disarmed';
  const disarmedNote = isStandingBy
    ? 'The demonstration buttons still work. Esc ends that.'
    : 'Try the controls: nothing is sent while disarmed.';
  const { mappings, proposals, address } = useMappings();
  const [mapping] = mappings;
  if (!manifest || !mapping) return <NothingToDrive />;

  const choose = (chosen: Mapping | undefined) => chosen && chooseMapping(manifest, address, chosen);
  const { confirmed, ...unconfirmed } = mapping;
  const editing = { mapping, edit: (change: Partial<Mapping>) => choose({ ...unconfirmed, ...change }) };
  const confirm = async () => {
    const kept = confirmMapping(mapping, manifest, address);
    await engine.keepMapping(worldKey(manifest), kept);
    choose(kept);
  };
  const confirmation = confirmationOf(mapping, manifest, address);
  const violations = mappingFaults(mapping, manifest);
  const views = readableChannels(manifest, [mapping.embodiment]).map(({ id }) => id);
  const { tone, label } = CONFIRMATIONS[confirmation];
  return (
    <fieldset className="panel" disabled={isArmed}>
      <div className="toolbar mapping-tools">
        <Select
          label="What to drive"
          options={proposals.map(nameOf)}
          value={nameOf(mapping)}
          onChange={(name) => choose(mappings.find((each) => nameOf(each) === name))}
        />
        <span className="muted">by</span>
        <Select
          label="Driving view"
          options={[...new Set([...views, mapping.viewChannel])]}
          value={mapping.viewChannel}
          onChange={(viewChannel) => editing.edit({ viewChannel })}
        />
        <Badge tone={tone}>{label}</Badge>
        <span className="muted clip grow">{isArmed ? 'Disarm to edit.' : disarmedNote}</span>
        <IconButton
          icon={RotateCcw}
          label="Start again from the proposal"
          onClick={() => choose(proposals.find((each) => isSameDrive(each, mapping)))}
        />
        <IconButton
          icon={Upload}
          label="Import a mapping"
          onClick={() => attempt(importInto(manifest, address, proposals))}
        />
        <IconButton
          icon={Download}
          label="Export the mapping"
          onClick={() =>
            saveFile(
              `${manifest.world.name}-${mapping.embodiment}.mapping.json`,
              new Blob([exportMapping(mapping)]),
            )
          }
        />
        <Button
          look="primary"
          icon={Check}
          disabled={confirmation === 'confirmed' || violations.length > 0}
          onClick={() => attempt(confirm())}
        >
          Confirm
        </Button>
      </div>
      <div className="fill scroll stack mapping" key={nameOf(mapping)}>
        {violations.length > 0 && (
          <ProblemNote
            problem={{ kind: 'invalid-input', title: 'This mapping cannot be armed', violations }}
          />
        )}
        <JogChoice {...editing} manifest={manifest} />
        {mapping.type === INPUT_CHUNK ? (
          <ChunkResponse {...editing} manifest={manifest} />
        ) : (
          <FieldTable {...editing} manifest={manifest} />
        )}
        <StudioButtons {...editing} />
        <ActionButtons {...editing} manifest={manifest} />
      </div>
    </fieldset>
  );
}
