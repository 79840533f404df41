"""The worker's page."""
