description: Blog cascades from one random post. Most go nowhere, and a few go far.
replicates: 5000
time: {horizon: 100 days, step: 1 day, bin: 10 days}
# Its hubs put the process a little below the epidemic threshold, where sizes have a heavy tail.
network: {generator: barabasi_albert, users: 5000, m: 7}
# A blog is infectious for one step, in which each neighbour picks the story up with chance 0.025.
model: {kind: sis, beta0: 0.025/day, recovery: 1/day}
seeding: {strategies: random, budget: 1}
# For the sizes and shapes: recspread cascades blogs
