import { useState } from 'react';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatTime } from '#shared/base/format.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { hasKind, mainKindOf, roleOf } from '#shared/codecs/registry.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { engine } from '../../sdk/engine.ts';
import { usePictureChannels } from '../../sdk/frames.ts';
import { useManifest, useSource, useSourceInfo } from '../../sdk/source.ts';
import { useStudio } from '../../sdk/studio.ts';
import { useRefusal } from '../../sdk/use-refusal.ts';
import { harmlessName } from '../../ui/files.ts';
import { Checkbox, Labelled, Select, TextInput } from '../../ui/inputs.tsx';
import { ProblemNote } from '../../ui/messages.tsx';
import { DerivedColumns, filledColumns } from './DerivedColumns.tsx';
import { NEW_DRAFT, patchDraft, useExportDrafts } from './export-draft.ts';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { useDestination } from '../../sdk/views/use-destination.tsx';
import { useRangeChoice } from '../../sdk/views/use-range-choice.tsx';

/** A path that ends as one format's files do is given the other's ending. */
function withSuffixOf(path: string, suffix: string, nextSuffix: string): string {
  const isOfFormat = suffix === '' ? /(^|[/\\])[^./\\~]+$/.test(path) : path.endsWith(suffix);
  return isOfFormat ? path.slice(0, path.length - suffix.length) + nextSuffix : path;
}

export function ExportDialog() {
  const { id, name, file } = useSourceInfo();
  const shown = file?.sessions?.shown;
  const manifest = useManifest();
  const pictures = usePictureChannels();
  const values = [...(manifest?.observation_channels ?? []), ...(manifest?.command_channels ?? [])].filter(
    (each) => hasKind(each, 'values'),
  );
  // In a bag, a picture's or a cloud's header counts as values too.
  const rank = (each: Channel) =>
    roleOf(each) === 'proprioception' ? 0 : mainKindOf(each) === 'values' ? 1 : 2;
  const likeliest = values.toSorted((a, b) => rank(a) - rank(b))[0]?.id;
  const folder = useStudio((studio) => studio.engine?.exportFolder ?? '');
  const [stem] = useState(() =>
    harmlessName(`${name.replace(/(\.\w{2,6})+$/, '')}-${new Date().toLocaleString('sv')}`),
  );
  const draft = useExportDrafts((drafts) => drafts[id]) ?? NEW_DRAFT;
  const { format, path: typedPath, columns = [] } = draft;
  // A choice that was made while another session was shown no longer holds.
  const session = (draft.chosenWhile === shown?.ref ? draft.session : undefined) ?? shown?.ref ?? '';
  const listed = useSource(({ extent }) => extent?.sessions) ?? [];
  const sessions = shown
    ? [{ ...shown, openedNs: shown.fromNs }]
    : listed.map((each) => ({ ...each, ref: each.id }));
  const channelLayouts = useSource(({ preferences }) => preferences?.channelLayouts);
  const robots = useSource(({ preferences }) => preferences?.robots);
  const hasReasoning = useSource(({ extent }) => extent?.hasReasoning);
  const [reasoning, setReasoning] = useState(true);
  const [sending, setSending] = useState<{ jobId?: string; problem?: Problem }>();
  useRefusal(sending?.jobId, (problem) => setSending({ problem }));
  const isStarting = sending !== undefined && !sending.problem;
  const [range, rangeControl] = useRangeChoice();

  const offered = useStudio((studio) => studio.engine?.exportFormats) ?? [];
  const channelsOf = { pictures, values };
  const formats = offered.filter(
    ({ needsAwp, needsManifest, oneChannelOf }) =>
      !(needsAwp && isForeign(file)) &&
      !(needsManifest && !manifest) &&
      !(oneChannelOf && channelsOf[oneChannelOf].length === 0),
  );
  const formatOf = (wanted: string) => formats.find((each) => each.id === wanted);
  const { suffix = '', about, isDataset, oneChannelOf, holdsReasoning } = formatOf(format) ?? {};
  const channels = channelsOf[oneChannelOf ?? 'values'].map((each) => each.id);
  const channel =
    [draft.channel, oneChannelOf === 'pictures' ? undefined : likeliest].find(
      (each) => each !== undefined && channels.includes(each),
    ) ?? channels[0];
  const path = typedPath ?? folder + (isDataset ? 'awp-dataset' : stem + suffix);
  const { mayReplace, setMayReplace, pathField } = useDestination(
    isDataset ? 'Folder' : 'File',
    path,
    (next) => patchDraft(id, { path: next }),
  );
  const chooseFormat = (next: string) =>
    patchDraft(id, {
      format: next,
      path: typedPath && withSuffixOf(typedPath, suffix, formatOf(next)?.suffix ?? ''),
    });
  const start = async () => {
    setSending({});
    const request = {
      format,
      path,
      range,
      channel,
      signals: format === 'csv' ? filledColumns(columns) : undefined,
      assertions: format === 'script' && draft.assertion?.trim() ? [draft.assertion] : undefined,
      channelLayouts,
      robots,
      reasoning,
      mayReplace,
      session: session || undefined,
    };
    try {
      const jobId = await engine.startExport(id, request);
      patchDraft(id, { jobId });
      setSending({ jobId });
    } catch (error) {
      setSending({ problem: toProblem(error) });
    }
  };
  return (
    <Sheet
      title={`Export ${name}`}
      verb="Export"
      isReady={path.trim() !== '' && !isStarting}
      onSubmit={() => void start()}
    >
      <Labelled label="Format">
        <Select
          label="Format"
          options={formats.map((each) => ({ value: each.id, label: each.title }))}
          value={format}
          onChange={chooseFormat}
        />
      </Labelled>
      <p className="muted">{about}</p>
      {oneChannelOf && channel !== undefined && (
        <Labelled label="Channel">
          <Select
            label="Channel"
            options={channels}
            value={channel}
            onChange={(next) => patchDraft(id, { channel: next })}
          />
        </Labelled>
      )}
      {format === 'csv' && (
        <DerivedColumns columns={columns} onChange={(next) => patchDraft(id, { columns: next })} />
      )}
      {format === 'script' && (
        <Labelled label="Assert at its end (optional)">
          <TextInput
            placeholder="A condition, such as max(norm(proprio.v_mps)) < 0.5"
            value={draft.assertion ?? ''}
            onChange={(assertion) => patchDraft(id, { assertion })}
          />
        </Labelled>
      )}
      {(shown ?? sessions.length > 1) && (
        <Select
          label="Session"
          options={[
            { value: '', label: 'Every session' },
            ...sessions.map((each) => ({
              value: each.ref,
              label: `Only ${[each.id, each.agent, `from ${formatTime(each.openedNs)}`].filter(Boolean).join(', ')}`,
            })),
          ]}
          value={session}
          onChange={(next) => patchDraft(id, { session: next, chosenWhile: shown?.ref })}
        />
      )}
      {rangeControl}
      {pathField}
      {hasReasoning && holdsReasoning && (
        <Checkbox checked={reasoning} onChange={setReasoning}>
          Include the agent’s reasoning, whose prompts can hold private text
        </Checkbox>
      )}
      <Checkbox checked={mayReplace} onChange={setMayReplace}>
        {isDataset ? 'Replace an earlier export of the same session' : 'Replace it if it exists'}
      </Checkbox>
      {sending?.problem && <ProblemNote problem={sending.problem} />}
    </Sheet>
  );
}
