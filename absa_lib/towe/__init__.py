"""Target-oriented opinion words extraction (Li et al., 2022): an aspect in, its opinions out."""
