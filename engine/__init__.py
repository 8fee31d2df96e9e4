"""Networks, models and the exact simulation that turns them into event logs."""
