"""A project's files in storage: what comes in, what goes out, and where it all is."""
