"""Loads a dataset in LeRobot, holds its pictures to the recorded JPEGs, and trains a small policy for one step."""

import json
import sys

import numpy as np
import torch
from lerobot.configs.types import FeatureType
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.policies.act.processor_act import make_act_pre_post_processors
from lerobot.utils.feature_utils import dataset_to_policy_features
from PIL import Image

CAMERA = "observation.images.camera"
CHUNK = 4
root, pictures = sys.argv[1], json.loads(open(sys.argv[2]).read())


def distance(frame: torch.Tensor, path: str) -> float:
    """The mean difference from a JPEG, of 255."""
    recorded = np.asarray(Image.open(path).convert("RGB"), dtype=np.float32)
    return float(np.abs(255 * frame.permute(1, 2, 0).numpy() - recorded).mean())


dataset = LeRobotDataset("local/demonstrations", root=root, video_backend="pyav")
frames = []
for index, path in enumerate(pictures):
    item = dataset[index]
    frames.append(
        {key: item[key].tolist() for key in ("action", "observation.state", "episode_index", "intervention")}
        | {"task": item["task"], "distance": distance(item[CAMERA], path), "others": [distance(item[CAMERA], other) for other in pictures[::8] if other != path]}
    )

features = dataset_to_policy_features(dataset.meta.features)
outputs = {key: feature for key, feature in features.items() if feature.type is FeatureType.ACTION}
inputs = {key: feature for key, feature in features.items() if key not in outputs}
config = ACTConfig(
    input_features=inputs,
    output_features=outputs,
    chunk_size=CHUNK,
    n_action_steps=CHUNK,
    dim_model=32,
    dim_feedforward=64,
    n_heads=2,
    n_encoder_layers=1,
    use_vae=False,
    pretrained_backbone_weights=None,
    device="cpu",
)
torch.manual_seed(0)
policy = ACTPolicy(config)
prepare, _ = make_act_pre_post_processors(config, dataset_stats=dataset.meta.stats)
chunked = LeRobotDataset(
    "local/demonstrations",
    root=root,
    video_backend="pyav",
    delta_timestamps={"action": [step / dataset.fps for step in range(CHUNK)]},
)
batch = prepare(next(iter(torch.utils.data.DataLoader(chunked, batch_size=4, shuffle=True))))
optimizer = torch.optim.AdamW(policy.parameters(), lr=1e-4)
before = policy.model.action_head.weight.detach().clone()
loss, _ = policy.forward(batch)
loss.backward()
optimizer.step()
moved = float((policy.model.action_head.weight.detach() - before).abs().max())
print(json.dumps({"length": len(dataset), "frames": frames, "inputs": sorted(inputs), "loss": loss.item(), "moved": moved}))
