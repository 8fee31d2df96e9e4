description: Watts's cascade window. One seed tips a network that is neither too sparse nor too dense.
replicates: 200
time: {horizon: end}
network: {generator: erdos_renyi, users: 10000, mean_degree: 3}
model: {kind: threshold, threshold: 18%}
seeding: {strategies: random, budget: 1}
sweep:
  network.mean_degree: [0.5, 0.8, 1.5, 2, 3, 4, 5, 5.5, 7, 8]
