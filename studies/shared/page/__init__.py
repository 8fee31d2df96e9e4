"""The sections that several studies' pages have, and what every section is given."""
