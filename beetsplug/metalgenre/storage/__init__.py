"""The plugin's values in the database and in files, and keeping the two in step."""
