"""Scoring predictions against a release."""
