"""Measurements of speed, memory and accuracy. The book's page on speed gives the method."""
