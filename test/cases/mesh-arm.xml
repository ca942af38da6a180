<mujoco model="mesh arm">
  <option timestep="0.01" gravity="0 0 0"/>
  <asset>
    <mesh name="wedge" vertex="0.1 0 0  0.4 0 0  0.1 0.2 0  0.1 0 0.1"/>
    <material name="green" rgba="0 1 0 1"/>
  </asset>
  <worldbody>
    <light pos="0 0 2"/>
    <body name="upper arm" pos="0 0 0.3" euler="20 0 30">
      <joint name="shoulder" axis="0 0 1" damping="1"/>
      <geom name="sleeve" type="capsule" fromto="0 0 0 0.3 0 0" size="0.04" rgba="1 0 0 1"/>
      <geom name="hidden" size="0.1" group="3" contype="0" conaffinity="0"/>
      <body name="hand" pos="0.3 0 0" euler="0 -40 0">
        <joint name="reach" type="slide" axis="1 0 0" damping="1"/>
        <geom name="blade" type="mesh" mesh="wedge" material="green"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="shoulder" ctrlrange="-1 1"/>
    <motor name="piston" joint="reach" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
