description: Does a second domain reach users who are new to the first, and widen what they hear?
seed: 7
replicates: 10

time: {horizon: 12 weeks, bin: week}
network: {generator: barabasi_albert, m: 3}

# For your own two logs: {path: songs.csv, source: {path: books.csv}, cold: 25%}
data:
  synthetic: {users: 3000, items: 600, source: {overlap: 80%, correlation: 0.8}}
  cold: 25%

model: {beta0: 0.002/day, outside: 0.0003/day}

items: {top: 200}

# With the extra `deep`, add conet, ppgn, shared_dnn, cdl and dmf_cdr.
seeding:
  strategies: [popularity, als, emcdr, sscdr, tmcdr, cmf, cst, kerkt]
  lists: 1
  rounds: {every: week, active: 50%}

group_by: user.cold
cocoon: {categories: item.genre, window: 10}
keep_events: 0
