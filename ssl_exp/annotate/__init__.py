"""The labeling page: its server, and the process that learns behind it."""
