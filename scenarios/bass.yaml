description: "Outside exposure: an advert keeps pushing beside word of mouth (the Bass model)."
time: {unit: week, horizon: 40, bin: week}
network: {generator: configuration, users: 5000, exponent: 2.5, min_degree: 3}
model: {beta0: 0.04/week, outside: 0.005/week}
seeding: {users: []}
