"""Users' files in; plain tables out. Every id is text, exactly as written."""

from recspread.inputs.readers.contents import DataFiles, EdgeFile, InputNotes, SeedFile
from recspread.inputs.readers.data import read_data
from recspread.inputs.readers.edges import read_edges
from recspread.inputs.readers.seeds import read_seeds

__all__ = [
    "DataFiles",
    "EdgeFile",
    "InputNotes",
    "SeedFile",
    "read_data",
    "read_edges",
    "read_seeds",
]
