"""Aspect-based sentiment analysis that adapts to a domain without labels."""

from absa_lib.api import adapt, evaluate, load, load_model, report, train
from absa_lib.schema import AbsaError

__all__ = ["AbsaError", "adapt", "evaluate", "load", "load_model", "report", "train"]
