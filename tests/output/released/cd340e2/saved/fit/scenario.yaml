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
seeding:
  strategies:
  - kind: degree
  - kind: random
  budget: 2
  accept: affinity
  affinity: shared
  history: inert
interventions: []
group_by: []
dispatch: batch
keep_events: 1
keep_exposures: false
report: false
log:
  file: /srv/project/data/adoptions.csv
