description: "Interventions: a moderator slows a spread at 10%, and a relaunch revives it."
time: {horizon: 6 weeks, bin: day}
network: {generator: barabasi_albert, users: 5000}
model: {beta0: 0.12/day, decay: 0.1/day}
seeding: {strategies: random, budget: 20}
interventions:
  - when: {reach: 10%}
    scale: {beta0: 0.5}
    block: {degree: 10}
  - at: 3 weeks
    revive: true
    seed: {random: 1%}
