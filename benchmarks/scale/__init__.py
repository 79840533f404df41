"""At the size of LVIS."""
