"""The command line: choosing a verb, its options, and the terminal."""
