"""Users' files in; plain tables out. Every id is text, exactly as written."""

from recspread.scenarios.readers.contents import DataFiles, EdgeFile, Reading, SeedFile
from recspread.scenarios.readers.data import read_data
from recspread.scenarios.readers.edges import read_edges
from recspread.scenarios.readers.seeds import read_seeds

__all__ = ["DataFiles", "EdgeFile", "Reading", "SeedFile", "read_data", "read_edges", "read_seeds"]
