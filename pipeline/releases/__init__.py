"""Frozen, numbered exports."""
