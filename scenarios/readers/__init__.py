"""Users' files in; plain tables out. Every id is text, exactly as written."""
