"""From paths to feature vectors: the cache, and the workers that fill it."""
