// Redraws a run's curves at other rates. Rates only set the clock on which reach against cumulative
// hazard is read, so nothing is simulated here.
LineChart.each("rates", (chart, { factors, beta0s, decays, clocks, hazards, lines, packing, leads, ...time }) => {
  const sentence = element("p", { className: "lead", role: "status", hidden: !leads.length });
  chart.part(".scrubber").before(sentence); // Below the plot, which so stays put as the words change.

  // Gives a function that shows and returns the slider's position. The middle is the scenario's.
  function addSlider(title, rates) {
    const input = element("input", { type: "range", max: rates.length - 1, oninput: update });
    const output = element("strong", {});
    input.value = input.max / 2;
    input.setAttribute("aria-label", title);
    const heading = element("span", {}, `${title}: `, output);
    chart.part(".choices").append(element("label", { className: "slider", hidden: rates.length < 2 }, heading, input));
    return () => {
      const at = input.valueAsNumber;
      const factor = factors[at] === 1 ? "as run" : `× ${amount(factors[at])}`;
      input.ariaValueText = output.textContent = `${rates[at]} (${factor})`;
      return at;
    };
  }

  function unpacked(steps) {
    let total = 0;
    return steps.map((step) => packing.tiny * Math.expm1(packing.logStep * (total += step)));
  }

  function valueAt(hazard, shares) {
    const above = hazards.findIndex((recorded) => recorded >= hazard);
    if (above <= 0) return shares.at(above);
    const part = (hazard - hazards[above - 1]) / (hazards[above] - hazards[above - 1]);
    return shares[above - 1] + part * (shares[above] - shares[above - 1]);
  }

  function update() {
    const [beta0, decay] = sliders.map((read) => read());
    const curve = (shares) => clocks[decay].map((hazard) => valueAt(factors[beta0] * hazard, shares));
    if (leads.length) {
      sentence.replaceChildren(element("strong", {}, leads[decay].here[beta0]), " ", leads[decay].along);
    }
    chart.draw({
      ...time, title: "Adopted so far: all users", kind: "Strategy", timeScale: 1, marks: [],
      lines: lines.map(({ packed, ...line }) => {
        const [mean, low, high] = packed.map(unpacked).map(curve);
        return { ...line, mean, low, high };
      }),
    });
  }

  const sliders = [addSlider("Word of mouth (beta0)", beta0s), addSlider("Fading (decay)", decays)];
  update();
});
