"""Result folders: one writer at a time, always one whole result, and nobody's files are lost."""
