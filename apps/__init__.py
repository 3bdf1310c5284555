"""The command line, the classroom app and the figures."""
