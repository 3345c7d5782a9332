"""Speed measurements, each a ratio against a reference timed in the same run."""
