description: "Items that compete: whoever has one will not take the other."
time: {horizon: 6 weeks, bin: day}
network: {generator: barabasi_albert, users: 5000}
model: {beta0: 0.05/day, cross_effect: 0}
items:
  ids:
    - incumbent
    - {id: challenger, beta0: 0.12/day, launch: 1 week}
seeding: {strategies: random, budget: 20}
group_by: [item]
