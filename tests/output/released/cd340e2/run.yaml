replicates: 4
report: false
time: {horizon: 4, bin: 1}
network: {file: data/friends.csv}
data: {path: data/ratings.csv, users: data/users.csv, items: data/items.csv}
model: {beta0: 0.6, decay: 0.1}
items: {top: 2}
seeding: {strategies: [collaborative, random], budget: 4}
group_by: [user.city]
keep_exposures: true
