"""Names as people write them: subgenres, genre tags, artists and label tables."""
