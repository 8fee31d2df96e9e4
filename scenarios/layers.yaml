description: "Layers: songs travel between friends, and more slowly between users of like taste."
time: {horizon: 4 weeks, bin: day}
network:
  layers:
    friends: {generator: barabasi_albert, m: 2, placement: activity}
    taste: {generator: taste, neighbours: 5, rate: 0.5}
data: {synthetic: {users: 3000, items: 500}}
model: {beta0: 0.15/day, decay: 0.1/day}
items: {top: 3}
seeding: {strategies: [collaborative, content, degree], budget: 1%}
