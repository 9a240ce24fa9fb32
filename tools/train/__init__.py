"""Trains the network: python -m tools.train CORPUS... See docs/model.md."""
