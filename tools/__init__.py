"""Keeping the notebooks: running them, and stamping the project's address on them."""
