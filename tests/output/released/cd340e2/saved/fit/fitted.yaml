description: The fitted model, from the seeds of the log.
seed: 0
replicates: 4
time:
  unit: day
  horizon: 4.0
  bin: 0.1
network:
  file: /srv/project/data/friends.csv
  reverse: false
model:
  beta0: 0.2655864324715305
  decay: 0.04929381131937367
items:
- a
- b
- c
seeding:
  file: fitted_seeds.csv
  accept: always
