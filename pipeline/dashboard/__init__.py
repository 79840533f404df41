"""What a lead sees of a project at a glance. `board` joins the counts, the forecast and the bottleneck."""
