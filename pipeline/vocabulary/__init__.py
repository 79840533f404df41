"""Building a project's vocabulary, and changing it while work goes on."""
