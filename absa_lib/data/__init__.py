"""Where sentences come from: the benchmarks, the bundled sample, and users' own files."""
