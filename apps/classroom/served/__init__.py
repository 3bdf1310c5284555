"""The web server, and the processes that take slow work off it."""
