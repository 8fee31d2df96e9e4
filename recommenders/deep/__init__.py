"""Cross-domain recommenders that need PyTorch."""
