"""Turn a song into rhythm-game charts."""
