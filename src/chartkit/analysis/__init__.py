"""From samples to plain data: the tempo map, note likelihood, onsets, key and sections."""
