// A finding's story: a track of its events, and what both sides showed after the chosen one.
/* global document */
import { sides } from "./data.mjs";
import { button, fill, make, markCurrent } from "./elements.mjs";

/** @import { LaneRow, Step } from "./data.mjs" */

/** A fault's span runs from the event that enables it to the one that clears it. @param {Step[]} steps */
function spans(steps) {
  const names = [...new Set(steps.flatMap((step) => (step.enables ? [...step.faults, step.enables] : step.faults)))];
  return names.flatMap((name, lane) => {
    const drawn = [];
    for (let from = 0; from < steps.length; from++) {
      if (steps[from].enables !== name && !steps[from].faults.includes(name)) continue;
      let to = from;
      while (to + 1 < steps.length && steps[to].faults.includes(name)) to++;
      const style = `grid-area: ${lane + 2} / ${from + 1} / auto / ${to + 2}`;
      drawn.push(make(steps[to].faults.includes(name) ? "div.span.open" : "div.span", { style, title: name }, name));
      from = to;
    }
    return drawn;
  });
}

/** @param {"old" | "new"} side @param {string} title @param {[string, string][]} lines */
export function pane(side, title, lines) {
  const rows = lines.map(([text, mark]) => make("div", { class: mark }, text));
  const body = fill(make("pre"), {}, rows.length > 0 ? rows : [make("div.faint", {}, "nothing")]);
  return make(`div.pane.${side}`, {}, make("h3", {}, title), body);
}

/** What the two operations of an overlap did, in order. @param {"old" | "new"} side @param {LaneRow[]} rows */
function lanes(side, rows) {
  const cells = rows.flatMap((row) => row.cells.map((text) => make("code", { class: text && row.kind }, text)));
  return make(`div.pane.${side}`, {}, make("h3", {}, `${side}, call by call`), make("div.lanes", {}, ...cells));
}

/** Both panes go to what matters most in them. @param {HTMLElement} panes */
function scrollToDifference(panes) {
  const mark = [".mismatch", ".known", ".differs"].find((one) => panes.querySelector(one));
  if (!mark) return;
  for (const body of panes.querySelectorAll("pre")) {
    // Where one side lacks the value, it shows the place where the other has it.
    const line = /** @type {HTMLElement} */ (body.querySelector(mark) ?? panes.querySelector(mark));
    body.scrollTop = line.offsetTop - body.clientHeight / 4;
  }
}

/** Whole words, as many as a tile has room for. The caption has the rest. @param {string} event */
function firstWords(event) {
  const [name, ...words] = event.split(" ");
  const tooLong = words.findIndex((word, at) => at === 4 || word.length > 32);
  return tooLong < 0 ? event : [name, ...words.slice(0, tooLong), "…"].join(" ");
}

/** @param {Step} step @param {number} at @param {() => void} choose */
function tile(step, at, choose) {
  const kind = step.mismatch ? ".first" : step.passed.length > 0 ? ".passed" : /^\d/.test(step.number) ? "" : ".aside";
  const remark = step.mismatch ? " mismatch" : step.passed.length > 0 ? " known difference" : "";
  const outcomes = [...new Set(sides.map((side) => step[side].outcome))];
  return button(`button.step${kind}`, { style: `grid-column: ${at + 1}`, title: step.event }, choose,
    make("span.faint", {}, step.number + remark || "\u00a0"),
    make("code", {}, firstWords(step.event)),
    make("span.faint", {}, outcomes.join(" ≠ ") || "\u00a0"));
}

/** @param {Step[]} all */
export function stepper(all) {
  const setup = all.filter((step) => step.setup).length;
  let steps = all;
  /** @type {HTMLElement[]} */
  let tiles = [];
  let current = 0;
  const track = make("div.track.scroll");
  const fold = button("button.fold", { id: "setup" }, () => lay(steps !== all));
  const back = button("button", { id: "back", "aria-label": "Previous event" }, () => move(-1), "←");
  const forth = button("button", { id: "forth", "aria-label": "Next event" }, () => move(1), "→");
  const caption = make("code.grow", { id: "event", "aria-live": "polite" });
  const passed = make("div.stack", { id: "passed" });
  const panes = make("div.pair", { id: "panes" });
  const interleaving = make("div.pair", { id: "lanes" });
  const hint = make("span.faint", {}, "← → events · m mismatch · j k findings · c copy");
  const element = make("div.stack", {}, setup > 0 && fold, track, make("div.row", {}, back, forth, caption, hint),
    passed, interleaving, panes);

  /** @param {number} wanted */
  function show(wanted) {
    current = Math.max(0, Math.min(wanted, steps.length - 1));
    const step = steps[current];
    markCurrent(tiles, current);
    // A button that is disabled would lose the focus.
    back.setAttribute("aria-disabled", String(current === 0));
    forth.setAttribute("aria-disabled", String(current === steps.length - 1));
    // A page that got shorter might scroll, and take the tile from under the pointer.
    element.style.minHeight = `${element.offsetHeight}px`;
    caption.textContent = step.event + (step.faults.length > 0 ? `  (active: ${step.faults.join(", ")})` : "");
    passed.replaceChildren(...step.passed.map((why) => make("p.known", {}, why)));
    const drawn = sides.filter((side) => step[side].lanes.length > 0);
    interleaving.replaceChildren(...drawn.map((side) => lanes(side, step[side].lanes)));
    panes.replaceChildren(...sides.map((side) => pane(side, side, step[side].lines)));
    scrollToDifference(panes);
  }

  /** The track follows keys and buttons, and stays still under the pointer. @param {number} wanted */
  function goTo(wanted) {
    if (steps.length === 0) return;
    show(wanted);
    // Not scrollIntoView, which would move the page as well.
    track.scrollLeft = tiles[current].offsetLeft - (track.clientWidth - tiles[current].offsetWidth) / 2;
    if (track.contains(document.activeElement)) tiles[current].focus({ preventScroll: true });
  }
  const move = (/** @type {number} */ by) => goTo(current + by);
  const goToMismatch = () => goTo(steps.findIndex((step) => step.mismatch));

  /** @param {boolean} withSetup */
  function lay(withSetup) {
    steps = withSetup ? all : all.filter((step) => !step.setup);
    fold.textContent = `${withSetup ? "Hide" : "Show"} ${setup} set-up event${setup === 1 ? "" : "s"}`;
    tiles = steps.map((step, at) => tile(step, at, () => show(at)));
    track.replaceChildren(...tiles, ...spans(steps));
    if (withSetup) goTo(0);
    else goToMismatch();
  }

  // Sizes are known only once it is on the page.
  return { element, move, goToMismatch, begin: () => lay(false) };
}
