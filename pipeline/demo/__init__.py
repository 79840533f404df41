"""A sample project part-way through, and a simulated crowd that works beside its visitor."""
