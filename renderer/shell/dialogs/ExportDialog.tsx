import { useState } from 'react';
import { EXPORT_FORMATS, type ExportFormat } from '#shared/api/recordings.ts';
import { isJsonModality } from '#shared/awp/modalities.ts';
import { desktop } from '../../state/carrier.ts';
import { showDialog } from '../../state/dialog.ts';
import { engine } from '../../state/engine.ts';
import { useManifest, useSource, useSourceInfo } from '../../state/source.ts';
import { attempt, useStudio } from '../../state/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { harmlessName } from '../../ui/files.ts';
import { Checkbox, Labelled, Select, TextInput } from '../../ui/inputs.tsx';
import { Sheet } from './Sheet.tsx';
import { useRangeChoice } from './use-range-choice.tsx';

const FORMAT_OPTIONS = Object.entries(EXPORT_FORMATS).map(([value, { title }]) => ({
  value: value as ExportFormat,
  label: title,
}));

export function ExportDialog() {
  const { id, name } = useSourceInfo();
  const manifest = useManifest();
  const channels = [...(manifest?.observation_channels ?? []), ...(manifest?.command_channels ?? [])]
    .filter(({ modality }) => isJsonModality(modality))
    .map((each) => each.id);
  const folder = useStudio((studio) => studio.engine?.exportFolder ?? '');
  const [stem] = useState(() =>
    harmlessName(`${name.replace(/(\.\w{2,6})+$/, '')}-${new Date().toLocaleString('sv')}`),
  );
  const [format, setFormat] = useState<ExportFormat>('mcap');
  const [channel, setChannel] = useState(channels[0]);
  const sessions = useSource(({ extent }) => extent?.sessions) ?? [];
  const [session, setSession] = useState('');
  const [typedPath, setPath] = useState<string>();
  const [mayReplace, setMayReplace] = useState(false);
  const [range, rangeControl] = useRangeChoice();

  const isDataset = format === 'parquet';
  const path = typedPath ?? folder + (isDataset ? 'awp-dataset' : stem + EXPORT_FORMATS[format].suffix);
  const browse = async () => {
    const [chosen] = (await desktop?.choosePaths(isDataset ? 'export-folder' : 'export-file', path)) ?? [];
    if (chosen === undefined) return;
    setPath(chosen);
    // The system's dialog has asked already.
    setMayReplace(!isDataset);
  };
  const chooseFormat = (next: ExportFormat) => {
    setFormat(next);
    setPath(undefined);
    setMayReplace(false);
  };
  const start = () => {
    attempt(
      engine.startExport(id, { format, path, range, channel, mayReplace, session: session || undefined }),
    );
    showDialog();
  };
  return (
    <Sheet title={`Export ${name}`} verb="Export" isReady={path.trim() !== ''} onSubmit={start}>
      <Labelled label="Format">
        <Select label="Format" options={FORMAT_OPTIONS} value={format} onChange={chooseFormat} />
      </Labelled>
      <p className="muted">{EXPORT_FORMATS[format].about}</p>
      {format === 'csv' && channel !== undefined && (
        <Labelled label="Channel">
          <Select label="Channel" options={channels} value={channel} onChange={setChannel} />
        </Labelled>
      )}
      {sessions.length > 1 && (
        <Select
          label="Session"
          options={[
            { value: '', label: 'Every session' },
            ...sessions.map((each) => ({ value: each.id, label: `Only ${each.id}` })),
          ]}
          value={session}
          onChange={setSession}
        />
      )}
      {rangeControl}
      <Labelled
        label={`${isDataset ? 'Folder' : 'File'}${desktop ? '' : ', on the machine that serves this page'}`}
      >
        <span className="row">
          <TextInput className="grow" value={path} onChange={setPath} />
          {desktop && <Button onClick={() => attempt(browse())}>Browse…</Button>}
        </span>
      </Labelled>
      <Checkbox checked={mayReplace} onChange={setMayReplace}>
        {isDataset ? 'Replace an earlier export of the same session' : 'Replace it if it exists'}
      </Checkbox>
    </Sheet>
  );
}
