// Paper cannot be unfolded, so everything is open while the page prints.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const setOpen = (isOpen) => folded.forEach((fold) => (fold.open = isOpen));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
