"""The entry point of the ``absa`` command, which has a process to itself."""

import os
import sys

from absa_lib.cli import main


def run() -> None:
    # On a CPU, oneDNN and PyTorch each keep the bf16 kernels of the last 1,024 shapes of batch.
    # Packed batches seldom repeat a shape, so those cost gigabytes and save nothing.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    sys.exit(main())


if __name__ == "__main__":
    run()
