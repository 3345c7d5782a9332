"""One module per verb. Its docstring is its --help."""
