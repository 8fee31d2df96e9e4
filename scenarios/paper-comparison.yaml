description: "The paper's nine panels: three recommenders by language, city and genre."
seed: 1
replicates: 30

time: {unit: day, horizon: 10, bin: day}
network: {generator: barabasi_albert, m: 3}

# For the real data: --set data.path=KKBOX_FOLDER
data: {synthetic: {}}

# The same as in paper-daily. Nothing is fitted to this experiment.
model: {kind: si, beta0: 0.78, never: 0.421, decay: 0.1}

items: {top: 2, per: item.language}

# Each recommender's own score is the affinity, as in the paper's equation 3. To compare them in
# one world: --set seeding.affinity=shared
seeding:
  strategies: [content, collaborative, popularity]
  lists: 3
  affinity: own
  history: spreading

group_by: [item.language, user.city, item.genre]

# The paper takes one step a day. `recspread fidelity` sets that beside the exact process.
fidelity: {steps: [1, 0.5, 0.25, 0.125, 0.0625]}
