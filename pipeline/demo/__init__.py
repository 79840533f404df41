"""Sample projects part-way through, and simulated crowds that work beside their visitor."""
