import { offset, type Point } from '../sim/geometry.ts';
import { noise } from '../sim/noise.ts';
import type { DepotState } from '../sim/state.ts';
import { LIDAR } from '../sim/mounts.ts';
import { contents, ROOM, type Part } from '../sim/structure.ts';

export const SCAN = {
  ringsDeg: [-40, -32, -26, -21, -17, -14, -11, -8.5, -6, -4, -2, 0, 3, 6, 10, 15],
  columns: 360,
  rangeM: 25,
  noiseM: 0.005,
};

const SLOPES = SCAN.ringsDeg.map((degrees) => Math.tan((degrees * Math.PI) / 180));

/** A box, with the sensor's position in the box's own frame. */
function asSeenFrom(sensor: Point, { x, y, yaw, length, width, bottom, top }: Part) {
  const [cos, sin, dx, dy] = [Math.cos(yaw), Math.sin(yaw), sensor.x - x, sensor.y - y];
  const [along, across] = [dx * cos + dy * sin, dy * cos - dx * sin];
  const radius = Math.hypot(length, width) / 2;
  return {
    dx,
    dy,
    radius,
    cos,
    sin,
    along,
    across,
    length,
    width,
    bottom: bottom - LIDAR.z,
    top: top - LIDAR.z,
  };
}

/** For each ring of one column, the distance over the floor to the first thing hit. */
function castColumn(boxes: ReturnType<typeof asSeenFrom>[], heading: number): number[] {
  const [east, north] = [Math.cos(heading), Math.sin(heading)];
  const reach = SLOPES.map(() => Infinity);
  for (const box of boxes) {
    if (Math.abs(east * box.dy - north * box.dx) > box.radius) continue;
    // All rings of a column cross a footprint over the same stretch.
    const along = 1 / (east * box.cos + north * box.sin);
    const across = 1 / (north * box.cos - east * box.sin);
    const [backAt, frontAt] = [(-box.length / 2 - box.along) * along, (box.length / 2 - box.along) * along];
    const [rightAt, leftAt] = [(-box.width / 2 - box.across) * across, (box.width / 2 - box.across) * across];
    const enters = Math.max(0, Math.min(backAt, frontAt), Math.min(rightAt, leftAt));
    const leaves = Math.min(Math.max(backAt, frontAt), Math.max(rightAt, leftAt));
    if (!(enters < leaves)) continue;
    for (let ring = 0; ring < SLOPES.length; ring++) {
      const bottomAt = box.bottom / (SLOPES[ring] ?? 0);
      const topAt = box.top / (SLOPES[ring] ?? 0);
      const hit = Math.max(enters, Math.min(bottomAt, topAt));
      if (hit > 0 && hit < leaves && hit < Math.max(bottomAt, topAt) && hit < (reach[ring] ?? 0))
        reach[ring] = hit;
    }
  }
  return reach;
}

/** Points in the lidar's frame, ring by ring, with misses left out. */
export function scanLidar(state: DepotState): Uint8Array {
  const sensor = offset(state.robots[0], LIDAR.forward);
  const boxes = [...contents(state), ...ROOM].map((part) => asSeenFrom(sensor, part));
  const columns = Array.from({ length: SCAN.columns }, (_, column) => {
    const azimuth = (2 * Math.PI * column) / SCAN.columns;
    return { cos: Math.cos(azimuth), sin: Math.sin(azimuth), reach: castColumn(boxes, sensor.yaw + azimuth) };
  });
  const points = new Float32Array(3 * SLOPES.length * SCAN.columns);
  let count = 0;
  SLOPES.forEach((slope, ring) => {
    for (const { cos, sin, reach } of columns) {
      const range = (reach[ring] ?? Infinity) + SCAN.noiseM * (2 * noise(state.seed, state.step, count) - 1);
      if (range > SCAN.rangeM) continue;
      points[count++] = range * cos;
      points[count++] = range * sin;
      points[count++] = range * slope;
    }
  });
  return new Uint8Array(points.buffer, 0, count * Float32Array.BYTES_PER_ELEMENT);
}
