description: Three recommenders and a random baseline launch five songs on a synthetic platform.
seed: 7
replicates: 100

time: {unit: day, horizon: 4 weeks, bin: day}

# For your own network: {file: friends.csv}
network: {generator: barabasi_albert, m: 3}

# For your own interactions: {path: plays.csv, items: songs.csv}
data: {synthetic: {users: 27244}}

# An edge passes a song on at the rate beta0 * affinity * exp(-decay * age).
model: {kind: si, beta0: 0.1/day, decay: 0.1/day}

items: {top: 5}

seeding:
  strategies: [popularity, collaborative, content, random]
  budget: 1%

group_by: [user.city, item.genre]
