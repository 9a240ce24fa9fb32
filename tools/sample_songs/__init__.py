"""The songs in sample_songs/: `python -m tools.sample_songs` renders them from their scores."""
