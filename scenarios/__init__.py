"""This folder holds the bundled scenario files, and the code that checks and loads a scenario."""
