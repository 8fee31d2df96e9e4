seed: 0
replicates: 4
time:
  unit: day
  horizon: 4.0
  bin:
  - '1'
network:
  file: /srv/project/data/friends.csv
  reverse: false
data:
  path: /srv/project/data/ratings.csv
  users: /srv/project/data/users.csv
  items: /srv/project/data/items.csv
model:
  kind: si
  beta0: 0.6
  decay: 0.1
  clock: launch
items:
  top: 2
seeding:
  strategies:
  - kind: content
  lists: 1
  rounds:
    every: 2.0
    active: 1.0
  accept: affinity
  affinity: shared
  history: inert
interventions: []
group_by: []
cocoon:
  window: 2
dispatch: batch
keep_events: 1
keep_exposures: false
report: false
