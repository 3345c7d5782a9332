"""Self-contained HTML pages, and the colours that they share with the terminal."""
