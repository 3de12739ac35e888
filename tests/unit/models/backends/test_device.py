from types import SimpleNamespace

import pytest
import torch

from xai_core.errors import InputError
from xai_core.models.backends.device import compute_batch_token_limit, select_device, use_device
from xai_core.models.classifier import DeviceMemoryError


@pytest.fixture
def install_gpu(monkeypatch):
    def install(capability=(9, 0), architectures=("sm_75", "sm_90a", "sm_120", "compute_120")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Test GPU")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: list(architectures))
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)

    return install


def test_select_device_old_gpu_falls_back_with_warning(install_gpu, caplog):
    install_gpu((6, 1))
    assert select_device().type == "cpu"
    assert "Test GPU is sm_61, and this build of torch needs sm_75" in caplog.text
    with pytest.raises(InputError, match="sm_61"):
        select_device("cuda")


@pytest.mark.parametrize("architectures", [["sm_75", "sm_120"], ["gfx90a"]])
def test_select_device_accepts_oldest_architecture_and_rocm(install_gpu, architectures):
    install_gpu((7, 5), architectures)
    assert select_device().type == "cuda"


def test_select_device_by_name(install_gpu):
    install_gpu()
    assert select_device("cpu") == torch.device("cpu")
    assert select_device("cuda:0") == torch.device("cuda", 0)
    for name in ("cuda:1", "mps"):
        with pytest.raises(InputError, match=f"'{name}' cannot be used"):
            select_device(name)


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [
        (torch.OutOfMemoryError(), DeviceMemoryError),
        (torch.AcceleratorError("CUDA error: out of memory"), DeviceMemoryError),
        (RuntimeError("MPS backend out of memory (MPS allocated: 8 GB)"), DeviceMemoryError),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED"), DeviceMemoryError),
        (torch.AcceleratorError("CUDA error: device-side assert"), torch.AcceleratorError),
    ],
)
def test_use_device_translates_only_memory_errors(error, expected_type):
    with pytest.raises(expected_type), use_device(torch.device("cuda")):
        raise error


@pytest.mark.parametrize(("device_type", "backend_name"), [("cuda", "cuda"), ("cpu", "mkldnn")])
def test_use_device_suspends_reduced_precision(request, device_type, backend_name):
    matmul = getattr(torch.backends, backend_name).matmul
    request.addfinalizer(lambda: setattr(matmul, "fp32_precision", "none"))
    matmul.fp32_precision = "tf32"
    with use_device(torch.device(device_type)):
        assert matmul.fp32_precision == "ieee"
    assert matmul.fp32_precision == "tf32"


@pytest.mark.parametrize(
    ("has_cuda", "has_mps", "expected_type"),
    [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")],
)
def test_select_device_prefers_accelerators(
    monkeypatch, install_gpu, has_cuda, has_mps, expected_type
):
    install_gpu()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    assert select_device().type == expected_type


@pytest.mark.parametrize(("gibibytes", "expected_limit"), [(4, 4096), (80, 65_536)])
def test_compute_batch_token_limit_cuda_follows_memory(monkeypatch, gibibytes, expected_limit):
    properties = SimpleNamespace(total_memory=gibibytes * 2**30)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: properties)
    assert compute_batch_token_limit(torch.device("cuda")) == expected_limit
