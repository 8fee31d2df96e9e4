description: "The paper's daily experiment: 5 days, by language. Its plateau is calibrated."
seed: 1
replicates: 50

# As in the paper, every rate is per day here.
time: {unit: day, horizon: 5, bin: day}
network: {generator: barabasi_albert, m: 3}

# For the real data: --set data.path=KKBOX_FOLDER
data: {synthetic: {}}

# beta0 and never are the same for all three horizons.
model: {kind: si, beta0: 3, never: 0.42, decay: 0.1}

items: {top: 1, per: item.language}
seeding: {strategies: [collaborative], budget: 30%, history: spreading}
group_by: [item.language]
