"""Works out what a scenario will do, and defines what takes part in each replicate."""
