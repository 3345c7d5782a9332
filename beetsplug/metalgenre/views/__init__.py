"""What the verbs show in the terminal."""
