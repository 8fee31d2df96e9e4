"""Writes and opens result folders.

A folder has one writer at a time and always holds one whole result. Nobody's files are lost.
"""
