import pytest


def pytest_collectstart(collector: pytest.Collector) -> None:
    # Progress bars go to stderr, and appear only where a stage is not in the cache.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
