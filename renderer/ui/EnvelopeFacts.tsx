import type { Envelope } from '#shared/awp/schemas/manifest.ts';
import { Facts } from './messages.tsx';

const AXES = ['x', 'y', 'z'] as const;

export function EnvelopeFacts({ envelope }: { envelope: Envelope }) {
  const { embodiment, spatial, max_velocity_mps, max_force_n, max_action_rate_hz, on_violation } = envelope;
  const box =
    spatial &&
    AXES.map((axis, index) => (
      <div key={axis}>
        {axis} {spatial.aabb_m[0][index]} to {spatial.aabb_m[1][index]} m
      </div>
    ));
  return (
    <Facts
      facts={{
        Envelope: `${embodiment} (${on_violation}s)`,
        [`In ${spatial?.frame ?? ''}`]: box,
        Speed: max_velocity_mps && `≤ ${max_velocity_mps} m/s`,
        Force: max_force_n && `≤ ${max_force_n} N`,
        'Action rate': max_action_rate_hz && `≤ ${max_action_rate_hz} Hz`,
      }}
    />
  );
}
