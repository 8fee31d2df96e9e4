description: An A/B test of a recommender, among friends who pass songs on across its arms.
replicates: 200
time: {horizon: 4 weeks}
# Nine in ten friendships lie within one of 100 circles.
network: {generator: communities, groups: 100, mean_degree: 10, mixing: 0.1}
data: {synthetic: {users: 5000, items: 1000}}
model: {beta0: 0.08/day, decay: 0.1/day}
items: {top: 5}
# The treatment comes first, and the control second.
seeding: {strategies: [collaborative, none], budget: 2%}
# For what each way of splitting the users would measure: recspread experiment ab-test
experiment: {assign: [user, cluster]}
