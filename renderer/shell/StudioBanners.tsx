import { CircleAlert, RotateCcw, TriangleAlert } from 'lucide-react';
import type { EngineState, RecordingFault, Recovery } from '#shared/api/engine.ts';
import { formatCount } from '#shared/base/format.ts';
import { showSource } from '../sdk/studio.ts';
import { Button } from '../ui/Button.tsx';
import { Banner, inOneLine } from '../ui/Banner.tsx';

function RecoveryBanner({ atMs, recordings, isRepeat }: Recovery) {
  const recovered = `${formatCount(recordings, 'recording')} ${recordings === 1 ? 'was' : 'were'} recovered.`;
  return (
    <Banner
      tone="fault"
      icon={RotateCcw}
      title={`The studio’s engine stopped at ${new Date(atMs).toLocaleTimeString()}, and was restarted.`}
      actions={<Button onClick={() => showSource(undefined)}>Connect again…</Button>}
      isDismissible
    >
      Sessions, taps and approval duty have ended; each world stops its machines by its own watchdog.{' '}
      {isRepeat
        ? 'It had stopped just before, so nothing was opened again. Recordings are in the library.'
        : recordings > 0 && recovered}
    </Banner>
  );
}

const DISK_ADVICE =
  'Sessions go on, and only their last moments can be looked through. Free some space and open the world again to record it.';

/** One failed disk stops every recording, which is said once. */
function RecordingBanners({ faults }: { faults: RecordingFault[] }) {
  const byTitle = new Map(faults.map(({ problem }) => [problem.title, problem]));
  const namesWith = (title: string) =>
    faults.flatMap(({ name, problem }) => (problem.title === title ? name : []));
  return [...byTitle.values()].map(({ title, detail, advice = DISK_ADVICE }) => (
    <Banner key={title} tone="fault" icon={CircleAlert} title={`${title}.`} isLoud>
      {namesWith(title).join(', ')}: {detail}. {advice}
    </Banner>
  ));
}

/** What concerns the whole studio, and so stands on every screen. The start screen has its own place for `problem`. */
export function StudioBanners({ engine, isAtStart }: { engine: EngineState; isAtStart: boolean }) {
  const { recovery, recordingFaults, problem } = engine;
  return (
    <>
      {recovery && <RecoveryBanner {...recovery} />}
      <RecordingBanners faults={recordingFaults} />
      {problem && !isAtStart && (
        <Banner
          key={problem.title}
          tone="warn"
          icon={TriangleAlert}
          title={`${problem.title}.`}
          isDismissible
        >
          {inOneLine(problem)}
        </Banner>
      )}
    </>
  );
}
