"""Reading our tags from audio files, and writing them safely. Start at `tag_file`."""
