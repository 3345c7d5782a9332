"""One module for each verb, with what it shows."""
