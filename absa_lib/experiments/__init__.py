"""The papers' tables: their cells, running them, and the record that each run leaves."""
