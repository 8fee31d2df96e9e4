"""These cross-domain recommenders need PyTorch."""
