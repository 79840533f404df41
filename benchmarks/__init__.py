"""Measurements of the real stack: `python -m benchmarks NAME [--json]`."""
