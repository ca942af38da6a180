import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { packModel, unpackModel } from '#main/recording/model-file.ts';
import { readModel } from '#main/robots/read-model.ts';
import { jointValuesIn, matchJoints, positionsOf } from '#shared/robots/joint-values.ts';
import { linkPoses } from '#shared/robots/kinematics.ts';
import { mujocoPeer } from '#test/support/environment.ts';
import { exampleRobot } from '#test/support/example-robots.ts';

/** MuJoCo reads the URDF itself, without its shapes, and poses it at random within its limits. */
const KINEMATICS = `
import json, re, sys, mujoco, numpy
text = re.sub(r"<(visual|collision)\\b.*?</\\1>", "", open(sys.argv[1]).read(), flags=re.S)
text = text.replace("</robot>", '<mujoco><compiler fusestatic="false" boundmass="0.01" boundinertia="0.001" balanceinertia="true"/></mujoco></robot>')
model = mujoco.MjModel.from_xml_string(text)
data, random, poses = mujoco.MjData(model), numpy.random.default_rng(0), []
names = [model.joint(at).name for at in range(model.njnt)]
for _ in range(20):
    data.qpos[:] = random.uniform(*model.jnt_range.T)
    if "panda_finger_joint2" in names: data.qpos[-1] = data.qpos[-2]
    mujoco.mj_kinematics(model, data)
    body = data.body(sys.argv[2])
    poses.append({"name": names, "position": data.qpos.tolist(), "tip": (body.xpos + body.xmat.reshape(3, 3) @ [0.01, 0.02, 0.05]).tolist()})
print(json.dumps(poses))`;

test.each([
  ['panda', 'panda_rightfinger', 11],
  ['so101', 'moving_jaw_so101_v1_link', 7],
])(
  'the fingertip of %s is where MuJoCo puts it, and every mesh is found',
  async (name, finger, shapedLinks) => {
    const urdf = exampleRobot(name);
    const model = unpackModel(packModel(await readModel([urdf])));
    expect([model.problems, new Set(model.visuals.map(({ link }) => link)).size]).toEqual([[], shapedLinks]);
    const poses = JSON.parse(execFileSync(mujocoPeer('python'), ['-c', KINEMATICS, urdf, finger]));
    expect(poses).toHaveLength(20);
    for (const { tip, ...state } of poses) {
      const positions = positionsOf(matchJoints(model, jointValuesIn('joints', {}, state)));
      const { elements: m } = linkPoses(model, positions).get(finger);
      const own = [0, 1, 2].map((row) => 0.01 * m[row] + 0.02 * m[4 + row] + 0.05 * m[8 + row] + m[12 + row]);
      expect(own).toEqual(tip.map((metres) => expect.closeTo(metres, 6)));
    }
  },
);
