"""Prometheus metrics. They live in the database, so any web process can answer for all."""
