"""One file that holds an installation's rows and files, whatever its database and storage."""
