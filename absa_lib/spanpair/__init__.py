"""The span-pair model: one pass of an encoder scores aspects, opinions and their pairs."""
