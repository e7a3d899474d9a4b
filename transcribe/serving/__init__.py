"""The processes of `doslova serve`, and the web server's request handling."""
