"""How a crowd makes the dataset: stages, the engine that runs them, and background work."""
