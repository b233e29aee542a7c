"""The HTML report: what a file of predictions says, for someone who will read no JSON."""
