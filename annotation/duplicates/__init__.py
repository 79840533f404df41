"""Near-duplicate photos: copies that were resized, recompressed or slightly cropped."""
