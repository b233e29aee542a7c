"""The entry point of the ``absa`` command, which has a process to itself."""

import os
import sys

from absa_lib.cli import main


def run() -> None:
    limit_kernel_caches()
    sys.exit(main())


def limit_kernel_caches() -> None:
    """Save gigabytes when training in bf16 on a CPU. Call it before the first matrix product.

    oneDNN and PyTorch each keep the kernels of the last 1,024 shapes, which seldom recur.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


if __name__ == "__main__":
    run()
