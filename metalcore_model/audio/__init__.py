"""Reading sound from files: decoding, choosing excerpts, fingerprints."""
