"""The dataset itself: images, vocabulary, masks, geometry and file formats."""
