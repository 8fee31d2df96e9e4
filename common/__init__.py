"""What every other folder may use: errors, units, wording, array types and compilation."""
