"""Writing tensors as the shipped weights are kept: safetensors, at half precision."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from laughviz.base.files import atomic_path

VERSION = "1"


def save_weights(tensors: Mapping[str, Tensor], path: Path) -> None:
    stored = {
        # A batch norm's variance can be too large or too small for half precision.
        name: (value.half() if value.is_floating_point() and value.ndim > 1 else value)
        .cpu()
        .contiguous()
        for name, value in tensors.items()
    }
    with atomic_path(path) as scratch:
        scratch.write_bytes(save(stored, metadata={"laughviz": VERSION}))


def is_saved_weights(path: Path) -> bool:
    """Whether `save_weights` wrote this file."""
    try:
        with safe_open(path, "pt") as file:
            return "laughviz" in (file.metadata() or {})
    except SafetensorError:
        return False
