"""Device selection, memory limits and arithmetic precision."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from xai_core.errors import InputError
from xai_core.models.classifier import DeviceMemoryError
from xai_core.settings import AUTO_DEVICE

# CUDA's runtime, cuBLAS and MPS do not raise torch.OutOfMemoryError.
_MEMORY_ERROR_PATTERN = re.compile(r"out of memory|CUBLAS_STATUS_ALLOC_FAILED")

_logger = logging.getLogger(__name__)


def select_device(name: str = AUTO_DEVICE) -> torch.device:
    """Return the device `name`. "auto" is the first usable of CUDA, MPS and the CPU.

    Raises:
        InputError: `name` is not "auto", and this machine or this build of torch cannot use it.
    """
    if name != AUTO_DEVICE:
        device = torch.device(name)
        if problem := _find_problem(device):
            raise InputError(f"The device '{name}' cannot be used: {problem}")
        return device
    if torch.cuda.is_available():
        if not (problem := _find_problem(torch.device("cuda"))):
            return torch.device("cuda")
        _logger.warning("The model runs on the CPU, because %s", problem)
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def compute_batch_token_limit(device: torch.device) -> int:
    """Return the initial number of tokens in a batch on `device`.

    A CPU reaches full throughput by 1,000 tokens, and small batches keep cancellation fast. On
    CUDA the limit follows total memory, not free memory, so that it is the same in every run.
    """
    if device.type == "cuda":
        return min(65_536, torch.cuda.get_device_properties(device).total_memory // 2**20)
    return 1024 if device.type == "cpu" else 4096


@contextmanager
def use_device(device: torch.device) -> Iterator[None]:
    """Run the block's float32 products in full precision, whatever the host program has set.

    Raises:
        DeviceMemoryError: `device` ran out of memory.
    """
    backend = torch.backends.cuda if device.type == "cuda" else torch.backends.mkldnn
    previous_precision = backend.matmul.fp32_precision
    backend.matmul.fp32_precision = "ieee"
    try:
        yield
    except RuntimeError as error:
        if not (
            isinstance(error, torch.OutOfMemoryError) or _MEMORY_ERROR_PATTERN.search(str(error))
        ):
            raise
        raise DeviceMemoryError(
            f"The {device.type} device ran out of memory. Close other programs that use it, "
            "choose a smaller model, or use --device cpu."
        ) from error
    finally:
        backend.matmul.fp32_precision = previous_precision


def _find_problem(device: torch.device) -> str | None:
    """Return a clause that says why `device` cannot be used, or None."""
    if device.type == "mps" and not torch.backends.mps.is_available():
        return "torch finds no Apple GPU."
    if device.type != "cuda":
        return None
    if (device.index or 0) >= (count := torch.cuda.device_count()):
        return f"the number of CUDA devices that torch finds is {count}."
    major, minor = torch.cuda.get_device_capability(device)
    # A ROCm build lists no "sm_" architecture.
    versions = re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))
    if 10 * major + minor < (oldest := min(map(int, versions), default=0)):
        return (
            f"{torch.cuda.get_device_name(device)} is sm_{major}{minor}, and this build of torch "
            f"needs sm_{oldest} or newer."
        )
    return None
