description: "Compartments: users hear of an item, pass it on for a while, and lose interest."
time: {horizon: 8 weeks, bin: day}
network: {generator: watts_strogatz, users: 5000, mean_degree: 8}
model:
  kind: seir
  beta0: 0.08/day
  incubation: {distribution: gamma, mean: 36 hours, shape: 2}
  recovery: 0.2/day
seeding: {strategies: [random, degree], budget: 20}
