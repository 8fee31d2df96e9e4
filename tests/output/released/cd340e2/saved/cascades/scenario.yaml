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
model:
  kind: sir
  beta0: 0.5
  clock: launch
  recovery:
    distribution: exponential
    rate: 0.3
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
keep_exposures: true
report: false
