"""Rebuilds the encoder and the shipped model. Not installed."""
