"""The HTML summary, made by real builds and driven in a real browser."""
