"""Anonymising a worker, and deleting a project."""
