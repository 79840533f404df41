"""Bringing existing annotations into a project."""
