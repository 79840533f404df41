"""How well votes are weighed, and bad workers caught."""
