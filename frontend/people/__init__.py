"""How people get an account, keep it and leave."""
