const figure = document.getElementById("animation");
const { frames, colours } = JSON.parse(figure.querySelector("script").textContent);
const [button, slider, label] = figure.querySelectorAll("button, input, output");
const dots = figure.querySelectorAll("circle");
const passes = figure.querySelectorAll(".pass");
const last = frames.length - 1;
const firstLetter = "0".charCodeAt(0);
let timer = null;

function draw(frame) {
  slider.value = frame;
  label.textContent = frames[frame].label;
  slider.setAttribute("aria-valuetext", frames[frame].label);
  dots.forEach((dot, user) => {
    dot.style.fill = colours[frames[frame].states.charCodeAt(user) - firstLetter];
  });
  passes.forEach((pass) => pass.classList.toggle("shown", pass.dataset.frame <= frame));
}

function pause() {
  clearInterval(timer);
  timer = null;
  button.textContent = "Play";
}

function play() {
  if (slider.valueAsNumber === last) draw(0);
  button.textContent = "Pause";
  timer = setInterval(() => {
    draw(slider.valueAsNumber + 1);
    if (slider.valueAsNumber === last) pause();
  }, 90);
}

// It plays by itself once, on coming into view, unless the reader prefers stillness or acts first.
const autoplay = new IntersectionObserver(
  (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    autoplay.disconnect();
    play();
  },
  { threshold: 0.5 },
);

button.addEventListener("click", () => {
  autoplay.disconnect();
  timer === null ? play() : pause();
});
slider.addEventListener("input", () => {
  autoplay.disconnect();
  pause();
  draw(slider.valueAsNumber);
});

draw(0);
figure.hidden = false;
if (!matchMedia("(prefers-reduced-motion: reduce)").matches) autoplay.observe(figure);
