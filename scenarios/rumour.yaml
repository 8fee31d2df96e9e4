description: A rumour whose tellers lose interest on meeting those who know it misses 20.3% of a crowd.
time: {horizon: 20 days}
network: {generator: complete, users: 500}
model:
  kind: custom
  beta0: 0.002/day
  compartments:
    states: [unaware, teller, stifler]
    infectious: teller
    transitions:
      stifling: {from: teller, to: stifler, friend: [teller, stifler], wait: 0.002/day}
seeding: {strategies: random, budget: 3}
