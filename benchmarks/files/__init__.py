"""Importing, exporting and scoring."""
