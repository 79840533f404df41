"""What goes round the ORM for speed, and what must know how rows are stored."""
