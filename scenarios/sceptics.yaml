description: "Custom states: fans lapse and can be won back, and some users turn against the item."
time: {horizon: 12 weeks, bin: week}
network: {generator: erdos_renyi, users: 5000, mean_degree: 8}
model:
  kind: custom
  beta0: 0.06/day
  compartments:
    states: [unaware, fan, lapsed, sceptic]
    infectious: fan
    susceptible: {lapsed: 0.3}
    transitions:
      lapse: {from: fan, to: lapsed, wait: 1/week}
      sour: {from: lapsed, to: sceptic, wait: {distribution: weibull, mean: 4 weeks, shape: 2}}
seeding: {strategies: random, budget: 20}
