"""Slow work: jobs, the queues that run them, and counts that are made ahead of the pages that show them."""
