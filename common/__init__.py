"""What the simulator and the recommenders share, since neither may import the other."""
