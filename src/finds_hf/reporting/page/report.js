"use strict";
const byId = (id) => document.getElementById(id);
const claims = [...document.querySelectorAll(".claim")];
const pane = byId("turns");
let chosen = null; // The selected sentence,
let cited = []; // its turns,
let place = 0; // and which of them was scrolled to last.

function mark(on) {
  if (on) chosen.setAttribute("aria-current", "true");
  else chosen?.removeAttribute("aria-current");
  for (const turn of cited) {
    turn.classList.toggle("cited", on);
    turn.classList.remove("current");
    turn.parentElement.classList.toggle("holds-cited", on);
  }
}

function choose(claim, turnNumber) {
  mark(false);
  const numbers = claim ? claim.dataset.turns.split(" ") : [];
  chosen = claim;
  cited = numbers.map((number) => byId(`t${number}`));
  byId("hint").hidden = Boolean(claim);
  byId("controls").hidden = !claim;
  filter();
  if (!claim) return;
  mark(true);
  visit(Math.max(0, numbers.indexOf(turnNumber)));
}

function filter() {
  pane.classList.toggle("only-cited", Boolean(chosen) && byId("only").checked);
}

function visit(index) {
  if (!chosen) return;
  place = (index + cited.length) % cited.length;
  cited.forEach((turn, at) => turn.classList.toggle("current", at === place));
  byId("place").value = `${place + 1} of ${cited.length}`;
  reveal();
  requestAnimationFrame(() => requestAnimationFrame(reveal)); // Again, once the blocks in view have their true height.
}

// Centre all the cited turns if they fit, and otherwise the current one. A turn taller than the pane shows its start.
function reveal() {
  if (!chosen) return;
  const boxes = cited.map((turn) => turn.getBoundingClientRect());
  const all = { top: boxes[0].top, height: boxes.at(-1).bottom - boxes[0].top };
  const { top, height } = all.height <= pane.clientHeight ? all : boxes[place];
  pane.scrollTop += top - pane.getBoundingClientRect().top - Math.max(0, pane.clientHeight - height) / 2;
}

function step(by) {
  const from = chosen ? claims.indexOf(chosen) : by > 0 ? -1 : 0;
  const claim = claims.at((from + by) % claims.length);
  if (!claim) return;
  claim.focus();
  choose(claim);
}

byId("summary").addEventListener("click", (event) => {
  if (event.target.closest(".span")) return choose(null); // The section must be on show before the link is followed.
  const claim = event.target.closest(".claim");
  if (!claim) return;
  event.preventDefault();
  const { turn } = event.target.dataset;
  if (claim === chosen && !turn) visit(place + 1);
  else choose(claim, turn);
});

const keys = new Map([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["n", () => visit(place + 1)],
  ["p", () => visit(place - 1)],
  ["escape", () => choose(null)],
]);
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey || event.altKey)) keys.get(event.key.toLowerCase())?.();
});
byId("next").addEventListener("click", keys.get("n"));
byId("previous").addEventListener("click", keys.get("p"));
byId("only").addEventListener("change", () => {
  filter();
  visit(place);
});
