"""From a user's labels to a tested, calibrated model."""
