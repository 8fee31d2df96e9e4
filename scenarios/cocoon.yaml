description: Recommenders learn from the spread every week for a year. Do they narrow tastes?
seed: 7
replicates: 10

time: {horizon: 52 weeks, bin: week}
network: {generator: barabasi_albert, m: 3}
data: {synthetic: {users: 5000, items: 1000}}

# Without a recommender, users find songs by themselves and through friends.
model: {beta0: 0.002/day, outside: 0.0003/day}

items: {top: 200}

seeding:
  strategies:
    - popularity
    - collaborative
    - content
    - random
    - name: switch
      schedule: [collaborative, {kind: popularity, from: 26 weeks}]
  lists: 1
  rounds: {every: week, active: 50%}

cocoon: {categories: item.genre, window: 10}
keep_events: 0
