description: "The paper's weekly experiment: 12 weeks, by language. Its plateau is calibrated."
seed: 1
replicates: 50

# Every rate is per week here, as the paper's decay is.
time: {unit: week, horizon: 12, bin: week}
network: {generator: barabasi_albert, m: 3}

# For the real data: --set data.path=KKBOX_FOLDER
data: {synthetic: {}}

# The three horizons share beta0 and never, which are fitted to the daily and weekly plateaus.
# The decay is the paper's.
model: {kind: si, beta0: 0.78, never: 0.421, decay: 0.1}

items: {top: 1, per: item.language}

# The budget is an assumption. The paper's equation 5 has one rate for everyone, hence uniform.
seeding: {strategies: [collaborative], budget: 30%, affinity: uniform, history: spreading}

group_by: [item.language]

# The paper takes one step a week. `recspread fidelity` sets that beside the exact process.
fidelity: {steps: [1, 0.5, 0.25, 0.125, 0.0625, 0.03125]}
