import { formatDuration, formatRate } from '#shared/base/format.ts';
import { INPUT_CHUNK, type FieldMapping, type Mapping } from '#shared/control/teleop/mapping.ts';
import { useSource } from '../../../sdk/source.ts';
import { useDriveReadings } from '../state/teleop.ts';
import { Deflection, useFieldLabel } from '../look/teleop-look.tsx';

const NONE = '–';
const inMs = (ms: number | undefined) =>
  ms !== undefined && Number.isFinite(ms) ? `${Math.round(ms)} ms` : NONE;

function shareOf({ kind, scale, min = -Math.PI, max = Math.PI }: FieldMapping, value: number | undefined) {
  if (value === undefined) return 0;
  return kind === 'position' ? (2 * (value - min)) / (max - min) - 1 : value / scale;
}

export function Readings({ mapping }: { mapping: Mapping }) {
  const fieldLabel = useFieldLabel(mapping);
  const drive = useDriveReadings();
  const rtt = useSource(({ moment }) => moment?.rttNs && formatDuration(moment.rttNs));
  const gauges = {
    'View age': inMs(drive?.viewAgeMs),
    RTT: rtt || NONE,
    'Input age': inMs(drive?.inputAgeMs),
    'Watchdog headroom': inMs(drive?.watchdogHeadroomMs),
    Clamped: drive?.clampedCount ?? NONE,
    Rate: drive ? formatRate(drive.rateHz) : NONE,
  };
  return (
    <>
      <section className="stack">
        {mapping.type === INPUT_CHUNK ? (
          <>
            <h3 className="heading">Last slot sent</h3>
            <code className="drive-slot">{drive?.sent ? JSON.stringify(drive.sent) : NONE}</code>
          </>
        ) : (
          <table className="drive-values">
            <thead className="heading">
              <tr>
                <th colSpan={2}>Field</th>
                <th className="toned" data-tone="accent">
                  Sent
                </th>
                <th className="toned" data-tone="teal">
                  Measured
                </th>
              </tr>
            </thead>
            <tbody>
              {mapping.fields.map((field, at) => {
                const { sent, measured } = drive?.values[at] ?? {};
                const { label, unit } = fieldLabel(field);
                return (
                  <tr key={at}>
                    <th className="clip" title={field.field}>
                      {label} <span className="muted">{unit}</span>
                    </th>
                    <td>
                      <Deflection share={shareOf(field, sent)} />
                      <Deflection share={shareOf(field, measured)} tone="teal" />
                    </td>
                    <td>{sent?.toFixed(3) ?? NONE}</td>
                    <td>{measured?.toFixed(3) ?? NONE}</td>
                  </tr>
                );
              })}
            </tbody>
          </table>
        )}
      </section>
      <section>
        <dl className="drive-gauges">
          {Object.entries(gauges).map(([name, value]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}
