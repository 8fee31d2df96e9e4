// Lets the reader choose among views whose lines are ready to draw.
LineChart.each("lines", (chart, { views }) => {
  const menu = chart.addMenu("Show", () => chart.draw(views[menu.index]));
  menu.offer(views.map((view) => view.title));
  chart.draw(views[0]);
});
