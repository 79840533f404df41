"""Killing the services while a crowd works."""
