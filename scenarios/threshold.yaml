description: "The epidemic threshold: SIS in fixed steps dies out once beta0 / recovery < 1 / λ₁."
replicates: 24
time: {horizon: 1000, step: 1, bin: 10}

# A stand-in whose λ₁ is near the 70.74 of the Oregon-2 router network, which has the same size.
# For that network itself: --set network.file=oregon2_010331.txt
network: {generator: communities, users: 10900, mean_degree: 70, groups: 10}

model: {kind: sis, beta0: 0.001, recovery: 0.05}
seeding: {strategies: random, budget: 100%}
sweep: {model.recovery: [0.05, 0.06, 0.07, 0.08, 0.09]}
