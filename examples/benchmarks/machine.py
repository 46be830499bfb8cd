"""Describe the machine, and hold it to AVX2."""

import os
import platform
from importlib.metadata import distributions
from typing import Any

from harness import Bench, Workers
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_info

DGEMM_SIZE = 1536
PACKAGES = ["numpy", "scipy", "numba", "jax", "torch", "scikit-learn", "pandas"]
PACKAGES += ["optimistix", "torch-levenberg-marquardt", "pyrenn"]

AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+sse2,+sse3,+ssse3,+sse4.1,+sse4.2,+avx,+avx2,+fma,+f16c,+bmi,+bmi2,+popcnt",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    # XLA hands products to YNNPACK, which picks its own instruction set, unless that is turned off.
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2 --xla_cpu_experimental_ynn_fusion_type=",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def describe() -> dict[str, Any]:
    """Return the CPU, the BLAS kernel and the versions, as this process sees them."""
    installed = {package.name.replace("_", "-"): package.version for package in distributions()}
    kernels = {
        f"{pool['internal_api']} {pool.get('architecture')}"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    return {
        "cpu": f"{platform.machine()} {get_host_cpu_name()}",
        "cores": os.cpu_count(),
        "blas": ", ".join(sorted(kernels)),
        "versions": {"Python": platform.python_version()} | {p: installed.get(p, "absent") for p in PACKAGES},
    }


def peak(workers: Workers) -> float:
    """Return the best flops a second of any dgemm."""
    products = Bench(workers, {}).peers({"NumPy": "on_numpy:dgemm", "JAX": "on_jax:dgemm"}, DGEMM_SIZE)
    return 2 * DGEMM_SIZE**3 / min(product.seconds for product in products.values() if product.seconds)


def survey(workers: Workers) -> dict[str, Any]:
    """Describe the machine as the contenders see it."""
    return workers.call("on_numpy", describe) | {"peak": peak(workers)}
