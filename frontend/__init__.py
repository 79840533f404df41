"""What people and programs touch: pages, the REST API and the browser code."""
