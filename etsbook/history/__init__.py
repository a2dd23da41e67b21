"""Users' files and frames, turned into a History."""
