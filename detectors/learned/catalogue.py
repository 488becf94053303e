"""Every pretrained model that orch can use. docs/models.md gives the terms of each."""

from detectors.learned.models import Model

YUNET = Model(
    name="yunet",
    purpose="finds faces",
    repo="opencv/face_detection_yunet",
    revision="main",
    files={
        "face_detection_yunet_2023mar_int8bq.onnx": "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10"
    },
    licence="MIT",
    megabytes=0.1,
)
SFACE = Model(
    name="sface",
    purpose="tells faces apart",
    repo="opencv/face_recognition_sface",
    revision="main",
    files={
        "face_recognition_sface_2021dec_int8bq.onnx": "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"
    },
    licence="Apache-2.0",
    megabytes=11,
)
DINOV2 = Model(
    name="dinov2-small",
    purpose="compares drawn characters, animals and whole pictures",
    repo="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files={
        "config.json": "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
        "model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    },
    licence="Apache-2.0",
    megabytes=88,
    extra="vision",
    modules=("torch", "transformers"),
)

MODELS = (YUNET, SFACE, DINOV2)
