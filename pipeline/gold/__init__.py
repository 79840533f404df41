"""Questions whose answers are known: where they come from, and the pool that holds them."""
