import { confirmMapping, layoutsWithout3d, press } from './driving.ts';
import { expect, observing } from './fixtures.ts';

/** A cart with one speed, which notes every setpoint, submission and cancel in the order that it gets them. It is seen through a `camera`, if it has one. */
export async function cartUnderControl({ studio, scriptedWorld, later }, camera = undefined) {
  const heard = [];
  const state = {
    id: 'state',
    modality: 'proprio/json',
    rate_hz: 30,
    loss_class: 'latest-wins',
    stale_after_ms: 400,
    schema: {},
  };
  const command = {
    ...state,
    id: 'command',
    modality: 'servo/json',
    rate_hz: 50,
    schema: { properties: { v_mps: { type: 'number', maximum: 1 } } },
  };
  const world = await scriptedWorld({
    channels: [camera ? { ...state, modality: camera.modality } : state],
    manifest: {
      capabilities: { command_channels: true },
      embodiments: [
        { id: 'cart', kind: 'mobile_base', action_types: ['roll'], channels: ['state', 'command'] },
      ],
      command_channels: [command],
      action_schemas: [
        {
          type: 'roll',
          params_schema: { type: 'object' },
          duration: 'streaming',
          preemption: 'replace',
          command_channel: 'command',
          watchdog_ms: 300,
        },
      ],
    },
    ready: {
      granted: {
        channels: [state, command].map(({ id, rate_hz }, at) => ({
          channel: id,
          rate_hz,
          channel_id: at + 1,
        })),
        action_types: ['roll'],
        envelopes: [],
      },
    },
    results: (stamp) => ({
      'cmd.frame': ({ payload_b64 }) => heard.push(JSON.parse(Buffer.from(payload_b64, 'base64'))),
      'action.submit'({ action_id }) {
        heard.push('submit');
        return { action_id, state: 'executing', received_ts_mono_ns: 0, ...stamp() };
      },
      'action.cancel'({ action_id }) {
        heard.push('cancel');
        return { action_id, state: 'cancelled', status_seq: stamp().status_seq };
      },
    }),
  });
  const opened = await studio({ ...observing(world.url), preferences: layoutsWithout3d('test/Scripted') });
  const { page } = opened;
  const cart = { ...opened, heard, report: { x_m: 0 } };
  await world.opened;
  const reports = setInterval(
    () => cart.report && world.send('state', camera?.nextPacket() ?? cart.report),
    33,
  );
  later(() => clearInterval(reports));

  await expect(page.getByText('Nobody is known to have control')).toBeVisible();
  await press(page, 'Take control…');
  await press(page.getByRole('dialog'), 'Take control');
  await expect(page.getByText('You control cart')).toBeVisible();
  await confirmMapping(page);
  return cart;
}
