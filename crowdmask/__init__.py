"""Wiring: settings, URLs, the WSGI and Celery applications, and the command line."""
