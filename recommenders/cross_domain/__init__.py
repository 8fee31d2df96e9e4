"""These recommenders also learn from a second domain."""
