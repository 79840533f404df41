"""Measuring workers, routing work by what is measured, and revoking a worker."""
