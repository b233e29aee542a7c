import os

import pytest

# The hub draws its progress bar as a widget, which would count as a cell's output.
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"


def pytest_collectstart(collector: pytest.Collector) -> None:
    # Progress bars go to stderr, and appear only where a stage is not in the cache.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
