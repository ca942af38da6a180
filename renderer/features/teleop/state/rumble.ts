// Tells the hands what the eyes may miss: that the drive has stopped, or that the world is limiting it.
import type { SourceId } from '#shared/api/engine.ts';
import { engine } from '../../../sdk/engine.ts';
import { infoOf } from '../../../sdk/source.ts';
import { useStudio } from '../../../sdk/studio.ts';
import { actuatorOf, currentPad, rumble } from './pads.ts';

const CLAMPS_MS = 200;

/** Follows a source for as long as this window drives it. Returns the function that ends that. */
export function rumbleFor(id: SourceId): () => void {
  let [isArmed, clampedCount] = [false, 0];
  const unsubscribe = useStudio.subscribe(() => {
    const teleop = infoOf(id)?.control?.teleop;
    if (isArmed && teleop?.phase === 'disarmed' && teleop.cause !== 'operator') rumble('stop');
    isArmed = teleop?.phase === 'armed';
  });
  const timer = setInterval(() => {
    if (!isArmed || !actuatorOf(currentPad())) return;
    engine.driveReadings(id).then(
      (readings) => {
        const count = readings?.clampedCount ?? 0;
        if (count > clampedCount) rumble('clamp');
        clampedCount = count;
      },
      () => undefined, // The world was closed meanwhile.
    );
  }, CLAMPS_MS);
  return () => {
    unsubscribe();
    clearInterval(timer);
  };
}
