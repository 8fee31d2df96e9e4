"""What a scenario will do, worked out before anything is simulated."""
