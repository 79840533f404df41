"""Beside Label Studio."""
