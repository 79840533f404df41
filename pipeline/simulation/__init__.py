"""Simulated crowds that work a project against a truth file, through the same exchange as real workers."""
