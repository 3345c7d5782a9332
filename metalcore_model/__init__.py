"""Metal subgenre recognition from audio, without beets."""
