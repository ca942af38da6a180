// The sensors are read as a client would: from payloads, the manifest and the frame tree, with three's maths.
import { decode } from 'jpeg-js';
import { Box3, Color, Matrix4, Quaternion, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { depotBench, poseAt } from '#test/support/depot-bench.ts';

const matrixOf = ({ p_m, q }) =>
  new Matrix4().compose(new Vector3(...p_m), new Quaternion(...q).normalize(), new Vector3(1, 1, 1));
const floatsOf = (payload) => new Float32Array(Uint8Array.from(payload).buffer);
const hueOf = (colour) => 360 * colour.getHSL({}, 'srgb').h;

function lookFrom(bench, entityId) {
  const observer = bench.open({ channels: ['camera', 'depth', 'lidar', 'scene', 'awp.tf'] });
  const payloadOf = (channel) => observer.frames(channel)[0].payload;
  const schemaOf = (channel) =>
    bench.world.manifest.observation_channels.find(({ id }) => id === channel).schema;
  const { transforms } = JSON.parse(payloadOf('awp.tf'));
  const worldFrom = (id) => {
    const { parent, transform } = observer.ready.frame_tree.frames.find((frame) => frame.id === id);
    if (parent === null) return new Matrix4();
    return worldFrom(parent).multiply(matrixOf(transform ?? transforms.find(({ frame }) => frame === id)));
  };
  const entity = JSON.parse(payloadOf('scene')).entities.find(({ id }) => id === entityId);
  observer.call('session.close');

  const boxFromWorld = matrixOf(entity.pose).invert();
  const box = new Box3().setFromCenterAndSize(new Vector3(), new Vector3(...entity.size_m));
  const isOnIt = (point) => box.distanceToPoint(point.clone().applyMatrix4(boxFromWorld)) < 0.015;
  const centreIn = (channel) => {
    const { frame, fov_y_rad, width, height } = schemaOf(channel);
    const { x, y, z } = new Vector3(...entity.pose.p_m).applyMatrix4(worldFrom(frame).invert());
    const focal = height / 2 / Math.tan(fov_y_rad / 2);
    const [column, row] = [width / 2 - (focal * y) / x, height / 2 - (focal * z) / x];
    return {
      pixel: Math.floor(row) * width + Math.floor(column),
      ray: new Vector3(1, y / x, z / x),
      depth: x,
    };
  };

  // The middle hue of a short row of pixels, since one alone may fall on a strap.
  const picture = decode(payloadOf('camera')).data;
  const hues = [-8, -6, -4, -2, 0, 2, 4, 6, 8].map((aside) => {
    const [red, green, blue] = picture.subarray(4 * (centreIn('camera').pixel + aside));
    return hueOf(new Color(`rgb(${red}, ${green}, ${blue})`));
  });
  const { pixel, ray, depth } = centreIn('depth');
  const measured = floatsOf(payloadOf('depth'))[pixel];
  const cloud = floatsOf(payloadOf('lidar'));
  const worldFromLidar = worldFrom(schemaOf('lidar').frame);
  const points = Array.from({ length: cloud.length / 3 }, (_, index) =>
    new Vector3().fromArray(cloud, 3 * index).applyMatrix4(worldFromLidar),
  );
  return {
    entity,
    isOnIt,
    hue: hues.toSorted((a, b) => a - b)[4],
    depthShortOfCentre: depth - measured,
    depthPoint: ray.multiplyScalar(measured).applyMatrix4(worldFrom(schemaOf('depth').frame)),
    lidarPoints: points.filter((point) => point.z > 0.05),
  };
}

function expectAgreement(view) {
  expect(Math.abs(view.hue - hueOf(new Color(view.entity.state.color)))).toBeLessThan(8);
  expect(view.isOnIt(view.depthPoint)).toBe(true);
  expect(view.depthShortOfCentre).toBeGreaterThan(0.15);
  expect(view.lidarPoints.filter(view.isOnIt).length).toBeGreaterThan(20);
}

describe('camera, depth, lidar and scene graph', () => {
  test('agree on a crate in its bay, and on the bay being empty once it has been moved', () => {
    const bench = depotBench();
    const before = lookFrom(bench, 'crate_02');
    expect(before.entity).toMatchObject({ pose: { p_m: [2.1, -1.8, 0.31] }, size_m: [0.6, 0.6, 0.62] });
    expectAgreement(before);

    const agent = bench.open({ embodiment: 'robot_01' });
    agent.submit('pick', { entity: 'crate_02' });
    agent.submit('place', { entity: 'slot_c22' }, { preempt: 'queue' });
    agent.submit('drive_to', { pose: poseAt(4.4, 0.9, -1.1) }, { preempt: 'queue' });
    Object.assign(bench.world.state.robots[1], { x: 10, y: 0 });
    bench.run(40_000);
    const after = lookFrom(bench, 'crate_02');
    expect(after.entity.pose.p_m).toEqual([5, -2.85, 1.43]);
    expectAgreement(after);
    expect(after.lidarPoints.filter(before.isOnIt)).toEqual([]);
  });
});

test('the scene graph follows a crate onto the forks, and shows who holds a robot', () => {
  const bench = depotBench();
  const agent = bench.open({ embodiment: 'robot_01', channels: [{ channel: 'scene', rate_hz: 1 }] });
  agent.submit('pick', { entity: 'crate_01' });
  bench.run(12_000);
  const [before, after] = [0, -1].map((index) => JSON.parse(agent.frames('scene').at(index).payload));
  const named = ({ entities }, ...ids) => ids.map((id) => entities.find((entity) => entity.id === id));
  expect(before.relations).toContainEqual({ type: 'on', subject: 'crate_01', object: 'bay_1' });
  expect(after.relations).toContainEqual({ type: 'carries', subject: 'robot_01', object: 'crate_01' });
  expect(named(before, 'crate_01', 'bay_1').map((it) => it.affordances)).toEqual([['pick'], []]);
  expect(named(after, 'crate_01', 'bay_1').map((it) => it.affordances)).toEqual([[], ['place']]);
  expect(named(after, 'robot_01', 'robot_02').map((it) => it.controlled_by)).toEqual(['session', null]);
});

test('audio is continuous at any frame rate, and the motor is heard', () => {
  const bench = depotBench();
  const agent = bench.open({ embodiment: 'robot_01', channels: ['audio'] });
  const slow = bench.open({ channels: [{ channel: 'audio', rate_hz: 2 }] });
  bench.run(1000);
  agent.submit('drive_to', { pose: poseAt(3, 0) });
  bench.run(2000);
  const [sound, slowSound] = [agent, slow].map((peer) =>
    Buffer.concat(
      peer
        .frames('audio')
        .slice(1)
        .map((it) => it.payload),
    ),
  );
  expect(sound.length).toBe(3 * 24_000 * 2);
  expect(sound.equals(slowSound)).toBe(true);
  const samples = new Int16Array(Uint8Array.from(sound).buffer);
  const peak = (second) => Math.max(...samples.subarray(24_000 * second, 24_000 * (second + 1)));
  expect(peak(2)).toBeGreaterThan(10 * peak(0));
});
