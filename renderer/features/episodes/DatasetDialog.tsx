import './episodes.css';
import { useEffect, useState } from 'react';
import {
  DEFAULT_MAX_GAP_S,
  type DatasetProposal,
  type DatasetSubject,
  type Features,
} from '#shared/api/episodes.ts';
import { formatCount } from '#shared/base/format.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import { engine } from '../../sdk/engine.ts';
import { useStudio } from '../../sdk/studio.ts';
import { useRefusal } from '../../sdk/use-refusal.ts';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { useDestination } from '../../sdk/views/use-destination.tsx';
import { Checkbox, Labelled, TextInput } from '../../ui/inputs.tsx';
import { Loading, ProblemNote } from '../../ui/messages.tsx';

const TITLES: [keyof Features, string][] = [
  ['state', 'State'],
  ['action', 'Action'],
  ['cameras', 'Cameras'],
];

function Choices({
  title,
  offered,
  chosen,
  onChange,
}: Record<'offered' | 'chosen', string[]> & { title: string; onChange: (chosen: string[]) => void }) {
  const toggle = (name: string, isOn: boolean) =>
    onChange(offered.filter((each) => (each === name ? isOn : chosen.includes(each))));
  return (
    <fieldset className="dataset-choices">
      <legend>{title}</legend>
      <div className="scroll">
        {offered.length === 0 && <span className="muted">None was recorded</span>}
        {offered.map((name) => (
          <Checkbox key={name} checked={chosen.includes(name)} onChange={(isOn) => toggle(name, isOn)}>
            <span className="mono">{name}</span>
          </Checkbox>
        ))}
      </div>
    </fieldset>
  );
}

export function DatasetDialog({ subject }: { subject: DatasetSubject }) {
  const folder = useStudio((studio) => studio.engine?.exportFolder ?? '');
  const [found, setFound] = useState<{ proposal?: DatasetProposal }>();
  const [chosen, setChosen] = useState<Partial<Features>>({});
  const [typed, setTyped] = useState({ path: `${folder}lerobot-dataset`, fps: '', maxGap: '', task: '' });
  const [takesAll, setTakesAll] = useState(false);
  const [sending, setSending] = useState<{ jobId?: string; problem?: Problem }>();
  const fail = (error: unknown) => setSending({ problem: toProblem(error) });
  useRefusal(sending?.jobId, (problem) => setSending({ problem }));
  useEffect(() => {
    engine.proposeDataset(subject).then((proposal) => setFound({ proposal }), fail);
  }, [subject]);

  const { proposal } = found ?? {};
  const field = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (text: string) => setTyped((before) => ({ ...before, [key]: text })),
  });
  const { mayReplace, setMayReplace, pathField } = useDestination(
    'Folder',
    typed.path,
    field('path').onChange,
  );
  function start(): void {
    const [fps, maxGapS] = [typed.fps, typed.maxGap].map((text) => (text.trim() ? Number(text) : undefined));
    const terms = {
      ...chosen,
      takesAll,
      mayReplace,
      path: typed.path,
      fps,
      maxGapS,
      task: typed.task.trim() || undefined,
    };
    setSending({});
    engine.startDataset(subject, terms).then((jobId) => setSending({ jobId }), fail);
  }
  return (
    <Sheet
      title={`Export ${subject.runs ? formatCount(subject.runs.length, 'run') : 'the episodes'} for LeRobot`}
      className="dataset-sheet"
      verb="Export"
      isReady={
        proposal !== undefined && typed.path.trim() !== '' && (!sending || sending.problem !== undefined)
      }
      onSubmit={start}
    >
      {!found && !sending && <Loading />}
      {found && !proposal && <p className="muted">There is no episode, and no run with an action.</p>}
      {proposal && (
        <>
          <div className="dataset-features">
            {TITLES.map(([kind, title]) => (
              <Choices
                key={kind}
                title={title}
                offered={proposal.offered[kind]}
                chosen={chosen[kind] ?? proposal.proposed[kind]}
                onChange={(names) => setChosen({ ...chosen, [kind]: names })}
              />
            ))}
          </div>
          <div className="dataset-features">
            <Labelled label="Frames a second">
              <TextInput inputMode="numeric" placeholder={String(proposal.fps)} {...field('fps')} />
            </Labelled>
            <Labelled label="Longest hole">
              <TextInput
                inputMode="decimal"
                unit="s"
                placeholder={String(DEFAULT_MAX_GAP_S)}
                {...field('maxGap')}
              />
            </Labelled>
            <Labelled label="Task, where there is none">
              <TextInput {...field('task')} />
            </Labelled>
          </div>
          {pathField}
          <Checkbox checked={takesAll} onChange={setTakesAll}>
            Take failed and unlabelled episodes too
          </Checkbox>
          <Checkbox checked={mayReplace} onChange={setMayReplace}>
            Replace a dataset that is there
          </Checkbox>
        </>
      )}
      {sending?.problem && <ProblemNote problem={sending.problem} />}
    </Sheet>
  );
}
