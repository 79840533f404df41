"""Measures of masks and photos, as plain functions. Import `bias` by name: it loads heavy libraries."""

from annotation.measures.outlines import boundary_quality, overlap

__all__ = ["boundary_quality", "overlap"]
