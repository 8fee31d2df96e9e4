description: "Complex contagion: nobody adopts until two friends have."
time: {horizon: 8 weeks, bin: day}
network: {generator: communities, users: 3000, mean_degree: 10, groups: 6}
model:
  beta0: 0.1/day
  friends: {critical_mass: 2}
  receptiveness: {by: user.community, values: {1: 2, 6: 0.25}}
seeding: {strategies: random, budget: 2%}
group_by: [user.community]
