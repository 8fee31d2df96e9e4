description: "Hazard shapes: interest fades as a power law, and users share mostly in the evening."
time: {horizon: 5 days, bin: hour}
network: {generator: barabasi_albert, users: 5000}
model:
  beta0: 0.5/day
  power_law: {exponent: 0.8, timescale: 1 day}
  clock: adoption
  table: {0: 0.1, 8 hours: 1, 18 hours: 2.5}
  repeat: 1 day
  never: 20%
seeding: {strategies: random, budget: 20}
