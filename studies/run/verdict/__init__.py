"""What a run's tables come to in words, each module for one question."""
