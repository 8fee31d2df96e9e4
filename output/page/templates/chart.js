// Draws lines with bands, and reads their values out at one time. Each kind of chart has a script
// that adds its controls and calls `draw`. Names reach the page only as text nodes, and never go
// to Bokeh, which would read "$$" in them as mathematics.

Bokeh.logger.set_level("warn");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function amount(value) {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en", digits);
}

const percent = (share) => `${amount(100 * share)}%`;

class LineChart {
  // Calls `setUp(chart, data)` for each chart of this script. If that fails, the still figure stays.
  static each(script, setUp) {
    for (const root of document.querySelectorAll(`.chart[data-script="${script}"]`)) {
      const chart = new LineChart(root);
      setUp(chart, JSON.parse(root.querySelector("script").textContent));
      root.classList.add("is-live");
      Bokeh.Plotting.show(chart.plot, chart.part(".plot")).catch((error) => {
        root.classList.remove("is-live");
        throw error;
      });
    }
  }

  constructor(root) {
    this.part = (selector) => root.querySelector(selector);
    this.hidden = new Set();
    this.cursorTime = Infinity;
    this.scrubber = this.part(".scrubber input");
    this.scrubber.addEventListener("input", () => this.pointAt(this.scrubber.valueAsNumber));
    this.makePlot();
  }

  makePlot() {
    const plot = (this.plot = Bokeh.Plotting.figure({
      sizing_mode: "stretch_both",
      tools: [],
      toolbar_location: null,
      outline_line_color: null,
      x_range: new Bokeh.Range1d(),
      y_range: new Bokeh.Range1d(),
      min_border_right: 16,
    }));
    const source = (data) => new Bokeh.ColumnDataSource({ data });
    this.curves = source({ xs: [], ys: [], outline_xs: [], outline_ys: [], colour: [], alpha: [] });
    this.dots = source({ x: [], y: [], colour: [] });
    this.cursor = source({ x: [] });
    this.marks = source({ x: [] });
    const field = (name) => ({ field: name });
    const colour = field("colour");
    plot.patches({
      xs: field("outline_xs"), ys: field("outline_ys"), source: this.curves,
      fill_color: colour, fill_alpha: field("alpha"), line_color: null,
    });
    plot.vspan(field("x"), { line_color: "#bbb", source: this.cursor });
    plot.vspan(field("x"), { line_color: "#666", line_dash: "dotted", source: this.marks });
    plot.multi_line({ xs: field("xs"), ys: field("ys"), line_color: colour, line_width: 2, source: this.curves });
    plot.scatter({ x: field("x"), y: field("y"), fill_color: colour, line_color: "white", size: 9, source: this.dots });
    plot.xgrid.visible = false;
    plot.xaxis.ticker = new Bokeh.BasicTicker({ desired_num_ticks: innerWidth < 600 ? 3 : 6 });
    this.heights = plot.yaxis.formatter = new Bokeh.NumeralTickFormatter();
    plot.xaxis.formatter = new Bokeh.NumeralTickFormatter({ format: "0,0.[0000]" });
    for (const axis of [plot.xaxis, plot.yaxis]) {
      axis.minor_tick_line_color = null;
      axis.major_label_text_font_size = axis.axis_label_text_font_size = "13px";
      axis.major_label_text_font = axis.axis_label_text_font = "sans-serif";
      axis.axis_label_text_font_style = "normal";
    }
    for (const event of ["mousemove", "tap"]) {
      plot.on_event(event, ({ x }) => this.pointAt(this.nearest(x * this.view.timeScale)));
    }
  }

  // Adds a menu. Its `offer(names)` sets the options, and keeps the choice if it is still there.
  addMenu(title, onChange) {
    const select = element("select", { onchange: onChange });
    select.setAttribute("aria-label", title);
    const label = element("label", {}, title, select);
    this.part(".choices").append(label);
    return {
      get index() { return select.selectedIndex; },
      offer(names) {
        const kept = names.indexOf(select.value);
        select.replaceChildren(...names.map((name) => new Option(name, name)));
        select.selectedIndex = Math.max(kept, 0);
        label.hidden = names.length < 2;
      },
    };
  }

  // `view` has: `title`; `kind`, which says what a line stands for; `times`, with a label for each in
  // `labels`; `axis` and `timeScale`, the name of the time axis and the length of its unit; `marks`,
  // times to rule; and `lines`. A line has `name`, `colour`, maybe `users`, and the shares `mean`,
  // `low` and `high` at each time, or null where it has none. The last two are left out if there is
  // no band. With `isCount`, the values are numbers of users instead of shares.
  draw(view) {
    this.view = view;
    this.part(".title").textContent = view.title;
    this.part("th").textContent = view.kind;
    this.columns = [!view.isCount, view.isCount || view.lines[0].users, view.lines.some((line) => line.low)];
    this.columns.forEach((isShown, at) => (this.part("thead tr").cells[at + 1].hidden = !isShown));
    this.heights.format = view.isCount ? "0,0.[0000]" : "0.[0000]%";
    this.part("tbody").replaceChildren(...view.lines.map((line) => this.row(line)));
    this.plot.xaxis.axis_label = view.axis;
    this.marks.data = { x: view.marks.map((time) => time / view.timeScale) };
    this.scrubber.max = view.times.length - 1;
    this.drawLines();
  }

  row(line) {
    const key = `${this.view.kind} ${line.name}`;
    const box = element("input", { type: "checkbox", checked: !this.hidden.has(key) });
    box.style.accentColor = line.colour;
    box.addEventListener("change", () => {
      box.checked ? this.hidden.delete(key) : this.hidden.add(key);
      this.drawLines();
    });
    const name = element("td", {}, element("label", { className: "named" }, box, line.name));
    const numbers = this.columns.map((isShown) => element("td", { className: "number", hidden: !isShown }));
    return element("tr", {}, name, ...numbers);
  }

  drawLines() {
    const { times, timeScale, lines } = this.view;
    const boxes = this.part("tbody").querySelectorAll("input");
    const shown = (this.shown = lines.filter((_, at) => boxes[at].checked));
    const xs = times.map((time) => time / timeScale);
    const around = (out, back) => [...out, ...[...back].reverse()];
    const known = (line, values) => (values ?? line.mean).filter((_, at) => line.mean[at] !== null);
    this.curves.data = {
      xs: shown.map((line) => known(line, xs)),
      ys: shown.map((line) => known(line, line.mean)),
      outline_xs: shown.map((line) => around(known(line, xs), known(line, xs))),
      outline_ys: shown.map((line) => around(known(line, line.low), known(line, line.high))),
      colour: shown.map((line) => line.colour),
      alpha: shown.map(() => (shown.length <= 4 ? 0.18 : 0.08)), // Many bands together turn grey.
    };
    const top = Math.max(0, ...shown.map((line) => Math.max(...line.mean, ...(line.high ?? []))));
    const margin = 0.015 * (xs.at(-1) - xs[0]);
    this.plot.x_range.setv({ start: xs[0] - margin, end: xs.at(-1) + margin });
    this.plot.y_range.setv({ start: 0, end: 1.05 * top || 0.01 });
    this.readOut(this.nearest(this.cursorTime));
  }

  nearest(time) {
    const { times } = this.view;
    const after = times.findIndex((edge) => edge >= time);
    if (after < 0) return times.length - 1;
    return after > 0 && time - times[after - 1] < times[after] - time ? after - 1 : after;
  }

  pointAt(at) {
    this.cursorTime = this.view.times[at];
    this.readOut(at);
  }

  readOut(at) {
    const { times, timeScale, labels, lines, isCount } = this.view;
    const x = times[at] / timeScale;
    this.scrubber.value = at;
    this.scrubber.setAttribute("aria-valuetext", labels[at]);
    this.part(".scrubber output").textContent = labels[at];
    this.cursor.data = { x: [x] };
    this.dots.data = {
      x: this.shown.map(() => x),
      y: this.shown.map((line) => line.mean[at] ?? NaN),
      colour: this.shown.map((line) => line.colour),
    };
    lines.forEach(({ mean, low, high, users }, row) => {
      const [, share, count, band] = this.part("tbody").rows[row].cells;
      const write = isCount ? amount : percent;
      const isKnown = mean[at] !== null;
      (isCount ? count : share).textContent = isKnown ? write(mean[at]) : "–";
      if (users) count.textContent = isKnown ? amount(mean[at] * users) : "–";
      band.textContent = low && isKnown ? `${write(low[at])} to ${write(high[at])}` : "";
    });
  }
}
