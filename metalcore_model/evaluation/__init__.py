"""Measuring models and labels: splits, metrics, significance and agreement."""
