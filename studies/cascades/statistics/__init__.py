"""Who passed what to whom, and what follows from it, for simulated and observed logs alike."""
