description: "Independent cascade: each adopter gets one try at each friend."
replicates: 1000
time: {horizon: end}
network: {generator: barabasi_albert, users: 5000}
# Or {kind: wc} for the weighted cascade, or {kind: lt} for linear thresholds.
model: {kind: ic, probability: 0.08}
seeding: {strategies: [random, degree], budget: 20}
