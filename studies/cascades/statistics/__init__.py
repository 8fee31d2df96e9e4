"""Works out who passed what to whom, and what follows, for simulated and observed logs alike."""
