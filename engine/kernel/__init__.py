"""The compiled event loop and its parts."""
