"""Reading our tags from audio files, and writing them provably. Start at `tag_file`."""
