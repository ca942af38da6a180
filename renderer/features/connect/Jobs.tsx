import { Bug, Gamepad2, Hand, ScanEye, type LucideIcon } from 'lucide-react';
import { chooseAndOpen } from '../../sdk/open-files.ts';
import { showStart } from '../../sdk/start.ts';
import { attempt, showApprovals } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';

interface Job {
  icon: LucideIcon;
  title: string;
  about: string;
  verb: string;
  begin: () => void;
}

const JOBS: Job[] = [
  {
    icon: Bug,
    title: 'Find why an action failed',
    about: 'See and hold every message between your agent and its world.',
    verb: 'Tap an agent',
    begin: () => showStart('tap'),
  },
  {
    icon: Hand,
    title: 'Approve actions',
    about: 'Decide each request by keyboard, beside what its agent saw.',
    verb: 'Open the inbox',
    begin: showApprovals,
  },
  {
    icon: Gamepad2,
    title: 'Take over and drive',
    about: 'Drive by gamepad or keys, then hand control back to the agent.',
    verb: 'Choose a world',
    begin: () => showStart('connect'),
  },
  {
    icon: ScanEye,
    title: 'See what an agent saw',
    about: 'Replay a recording, audit log or trace. Drop one on this window.',
    verb: 'Open a log…',
    begin: () => attempt(chooseAndOpen()),
  },
];

export function Jobs() {
  return (
    <ul className="jobs" aria-label="Jobs">
      {JOBS.map(({ icon: Icon, title, about, verb, begin }) => (
        <li key={title} className="card stack">
          <h2 className="row">
            <Icon /> {title}
          </h2>
          <p className="muted grow">{about}</p>
          <Button onClick={begin}>{verb}</Button>
        </li>
      ))}
    </ul>
  );
}
