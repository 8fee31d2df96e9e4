// Lets the reader choose which of a run's curves to see.
LineChart.each("curves", (chart, { strategies, measures, groupings, groupColours, marks }) => {
  const names = (entries) => entries.map((entry) => entry.name);
  const [measureMenu, stepMenu, groupingMenu, groupMenu, strategyMenu] = [
    "Measure", "Read every", "Grouping", "Group", "Strategy",
  ].map((title) => chart.addMenu(title, update));

  function update() {
    const { groups, steps, together } = groupings[groupingMenu.index];
    stepMenu.offer(names(steps));
    groupMenu.offer(together ? [together, ...names(groups)] : names(groups));
    const group = groups[groupMenu.index - (together ? 1 : 0)];
    strategyMenu.offer(group ? [] : names(strategies));
    const measure = measures[measureMenu.index];
    const step = steps[stepMenu.index];

    function curve({ users, curves }, strategy) {
      const [mean, low, high] = curves[strategy][measure.source].map((all) => step.places.map((at) => all[at]));
      if (!measure.isGain) return { users, mean, low, high };
      // The band of a gain does not follow from those of the totals.
      return { users, mean: mean.map((total, at) => total - (mean[at - 1] ?? 0)) };
    }

    const strategy = strategyMenu.index;
    const lines = group
      ? strategies.map((named, at) => ({ ...named, ...curve(group, at) }))
      : groups.slice(0, groupColours.length).map((one, at) => (
          { name: one.name, colour: groupColours[at], ...curve(one, strategy) }
        ));
    const by = groupings[groupingMenu.index].name;
    let whose = group ? `${by} “${group.name}”` : `by ${by}, under ${strategies[strategy].name}`;
    if (groupingMenu.index === 0) whose = "all users";
    chart.draw({ ...step, title: `${measure.name}: ${whose}`, kind: group ? "Strategy" : by, lines, marks });
  }

  measureMenu.offer(names(measures));
  groupingMenu.offer(names(groupings));
  update();
});
