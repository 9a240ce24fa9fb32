"""Render training clips with exact beats and bars: `python -m tools.render OUT_DIR`."""
