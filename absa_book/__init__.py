"""What only the book's chapters need: ``import absa_book as book``."""

from absa_book import bgca_diagrams, breakdowns, plots, recorded, towe_diagrams, towe_plots
from absa_book.chapters import (
    absa,
    as_pairs,
    label_text,
    load_as_in_paper,
    load_slice,
    set_up,
    settings_for,
    upload_file,
)
from absa_book.highlighting import highlight, highlight_all, readings
from absa_book.markup import Markdown, framed, source_of, table
from absa_book.steps import (
    add_kept_pairs,
    filter_pairs,
    generate,
    pretrained_t5,
    pseudo_label,
    run_method,
    train_label_to_text,
    train_text_to_label,
)

__all__ = [
    "Markdown",
    "absa",
    "add_kept_pairs",
    "as_pairs",
    "bgca_diagrams",
    "breakdowns",
    "filter_pairs",
    "framed",
    "generate",
    "highlight",
    "highlight_all",
    "label_text",
    "load_as_in_paper",
    "load_slice",
    "plots",
    "pretrained_t5",
    "pseudo_label",
    "readings",
    "recorded",
    "run_method",
    "set_up",
    "settings_for",
    "source_of",
    "table",
    "towe_diagrams",
    "towe_plots",
    "train_label_to_text",
    "train_text_to_label",
    "upload_file",
]
