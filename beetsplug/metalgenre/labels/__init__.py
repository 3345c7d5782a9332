"""What the user said about their tracks."""
