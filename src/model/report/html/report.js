// Lays out the data that html.cpp wrote. Nothing here parses markup, so text from a service can only be text.
/* global document, window */
"use strict";

/**
 * @typedef {{outcome: string, lines: [string, string][]}} Pane
 * @typedef {{number: string, event: string, faults: string[], enables: string, mismatch: boolean,
 *   old: Pane, new: Pane}} Step
 * @typedef {{kind: string, number: number, parts: [string, string, string]}} DiffLine
 * @typedef {{path: string, old: string, new: string, expected: string, diff: DiffLine[]}} Difference
 * @typedef {{id: string, headline: string, contract: string, history: string, flaky: boolean, seconds: number,
 *   facts: string[], notes: string[], differences: Difference[], steps: Step[], logs: {old: string, new: string},
 *   command: string}} Finding
 * @typedef {{faults: string[], idle: string[],
 *   rows: {operation: string, cells: {count: number, findings: string[]}[]}[]}} Grid
 * @typedef {{within: boolean, text: string, old: number, new: number}} Speed
 * @typedef {Node | string | false | null} Child
 * @typedef {Record<string, string | number>} Attributes
 */

/**
 * @type {{plan: string, status: string, summary: string, seconds: number, remarks: string, doubtful: boolean,
 *   excused: string, contracts: {name: string, verdict: string}[], goals: {name: string, hits: number}[],
 *   groups: {name: string, findings: Finding[]}[], grid: Grid, speed: Speed | null}}
 */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const findings = report.groups.flatMap((group) => group.findings);
const sides = /** @type {const} */ (["old", "new"]);
/** @type {Record<string, string>} */
const tones = {
  divergent: "bad", diverged: "bad", new: "bad", inconclusive: "warn", no_divergence_observed: "good", matched: "good",
};

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} kind A tag and its classes, as in "div.row". @param {Attributes} attributes @param {Child[]} rest */
function make(kind, attributes = {}, ...rest) {
  const [tag, ...classes] = kind.split(".");
  return fill(document.createElement(tag), { class: classes.join(" "), ...attributes }, rest);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function draw(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} kind @param {Attributes} attributes @param {() => void} action @param {Child[]} children */
function button(kind, attributes, action, ...children) {
  const element = make(kind, { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} word @param {string} [text] */
const tag = (word, text = word) => make(`span.tag.${tones[word] ?? "quiet"}`, {}, text.replaceAll("_", " "));
/** @param {string} id */
const linkTo = (id) => `#${encodeURIComponent(id)}`;
/** @param {number} seconds */
function duration(seconds) {
  const [size, unit] = seconds >= 7200 ? [3600, "h"] : seconds >= 120 ? [60, "min"] : [1, "s"];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

function header() {
  const root = document.documentElement.dataset;
  const dark = window.matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.theme = dark.matches ? "dark" : "light");
  dark.addEventListener("change", follow);
  follow();
  const flip = () => (root.theme = root.theme === "dark" ? "light" : "dark");
  return make("header.stack", {},
    make("div.row", {},
      make("h1", {}, report.plan || "ordeal"),
      make(`span.tag.status.${tones[report.status]}`, {}, report.status.replaceAll("_", " ")),
      make("span.faint.grow", {}, report.summary),
      button("button", { id: "theme" }, flip, "Light / dark")),
    make("div.row", {}, ...report.contracts.map(({ name, verdict }) => tag(verdict, `${name} ${verdict}`))));
}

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
function pane(side, title, lines) {
  const rows = lines.map(([text, mark]) => make("div", { class: mark }, text));
  const body = fill(make("pre"), {}, rows.length > 0 ? rows : [make("div.faint", {}, "nothing")]);
  return make(`div.pane.${side}`, {}, make("h3", {}, title), body);
}

/** The story's track and both sides' panes. @param {Step[]} steps */
function stepper(steps) {
  const first = steps.findIndex((step) => step.mismatch);
  let current = first;
  const columns = steps.map((step, at) => {
    const kind = step.mismatch ? ".first" : /^\d/.test(step.number) ? "" : ".aside";
    const outcomes = step.old.outcome === step.new.outcome ? step.old.outcome : sides.map((side) => step[side].outcome);
    return button(`button.step${kind}`, { style: `grid-column: ${at + 1}`, title: step.event }, () => show(at),
      make("span.faint", {}, step.mismatch ? `${step.number} mismatch` : step.number || "\u00a0"),
      make("code", {}, step.event),
      make("span.faint", {}, [outcomes].flat().join(" ≠ ") || "\u00a0"));
  });
  const track = make("div.track.scroll", {}, ...columns, ...spans(steps));
  const back = button("button", { id: "back", "aria-label": "Previous event" }, () => show(current - 1), "←");
  const forth = button("button", { id: "forth", "aria-label": "Next event" }, () => show(current + 1), "→");
  const caption = make("code.grow", { id: "event", "aria-live": "polite" });
  const panes = make("div.pair", { id: "panes" });

  /** @param {number} wanted */
  function show(wanted) {
    if (steps.length === 0) return;
    current = Math.max(0, Math.min(wanted, steps.length - 1));
    const step = steps[current];
    columns.forEach((column, at) => column.setAttribute("aria-current", String(at === current)));
    back.toggleAttribute("disabled", current === 0);
    forth.toggleAttribute("disabled", current === steps.length - 1);
    caption.textContent = step.event + (step.faults.length > 0 ? `  (active: ${step.faults.join(", ")})` : "");
    panes.replaceChildren(...sides.map((side) => pane(side, side, step[side].lines)));
    // Not scrollIntoView, which would move the page as well.
    track.scrollLeft = columns[current].offsetLeft - (track.clientWidth - columns[current].offsetWidth) / 2;
    for (const body of panes.querySelectorAll("pre")) {
      // Where one side lacks the value, it shows the place where the other has it.
      const marked = /** @type {HTMLElement | null} */ (
        body.querySelector(".mismatch") ?? panes.querySelector(".mismatch"));
      if (marked) body.scrollTop = marked.offsetTop - body.clientHeight / 2;
    }
  }

  const hint = make("span.faint", {}, "← → events · m mismatch · j k findings");
  const element = make("div.stack", {}, track, make("div.row", {}, back, forth, caption, hint), panes);
  return { element, first, show, move: (/** @type {number} */ by) => show(current + by) };
}

/** @param {DiffLine} line */
function diffLine({ kind, number, parts: [before, changed, after] }) {
  const sign = kind === "old" ? "-" : kind === "new" ? "+" : " ";
  return make(`div.${kind}`, {}, make("span.faint", {}, `${sign} ${String(number || "…").padStart(5)} `),
    before, sign !== " " && make("mark", {}, changed), after);
}

/** @param {Difference} one */
function difference(one) {
  if (one.diff.length > 0) {
    const key = make("div.faint", {}, "- old, + new");
    return make("div.stack", {}, make("code", {}, one.path), make("pre.diff", {}, key, ...one.diff.map(diffLine)));
  }
  return make("div.difference", {},
    make("code", {}, one.path),
    ...(one.expected ? [make("h3.quiet", {}, "expect"), make("code", {}, one.expected)] : []),
    ...sides.flatMap((side) => [make(`h3.${side}`, {}, side), make("code", {}, one[side])]));
}

/** @param {string} text */
function command(text) {
  const code = make("code.grow", { id: "command" }, text);
  const copy = () => {
    // Selected too, for where the page may not use the clipboard.
    window.getSelection()?.selectAllChildren(code);
    window.navigator.clipboard?.writeText(text).catch(() => {});
  };
  return make("div.row.command", {}, code, button("button", {}, copy, "Copy"));
}

/** @param {Finding} finding @param {Node} story */
function details(finding, story) {
  const [first, ...others] = finding.differences;
  const logs = sides.map((side) => {
    return pane(side, `the end of ${side}'s log`, finding.logs[side] ? [[finding.logs[side], ""]] : []);
  });
  return make("article.card", {},
    make("div.row", {}, make("h2.grow", {}, finding.headline), tag(finding.contract),
      finding.flaky && make("span.tag.warn", {}, "flaky"), make("code.faint", {}, finding.id)),
    make("p.faint", {}, finding.facts.join(" · ")),
    ...finding.notes.map((note) => make("p", {}, `Note: ${note}`)),
    difference(first),
    finding.steps.length > 0 && story,
    others.length > 0 && make("details", {}, make("summary", {}, `Other differences there (${others.length})`),
      make("div.stack", {}, ...others.map(difference))),
    make("details", { id: "logs" }, make("summary", {}, "Logs"), make("div.pair", {}, ...logs)),
    finding.command && command(finding.command));
}

/** The list of findings, and the one that the address names. */
function browser() {
  const links = findings.map((finding) => make("a", { href: linkTo(finding.id) }, finding.headline,
    make("span.row", {}, make("code.faint", {}, finding.id), finding.history && tag(finding.history))));
  const list = make("nav.card", { "aria-label": "Findings" }, make("h2", {}, "Findings"),
    ...report.groups.flatMap((group) => [
      make("h3", {}, group.name), ...group.findings.map((finding) => links[findings.indexOf(finding)])]));
  const element = make("main", {}, list);
  let current = 0;
  let story = stepper([]);

  /** @param {number} wanted */
  function open(wanted) {
    current = Math.max(0, Math.min(wanted, findings.length - 1));
    links.forEach((link, at) => link.setAttribute("aria-current", String(at === current)));
    story = stepper(findings[current].steps);
    element.querySelector("article")?.remove();
    element.append(details(findings[current], story.element));
    story.show(story.first);
  }
  const follow = () => open(findings.findIndex((finding) => linkTo(finding.id) === window.location.hash));
  // By position, because two stories that were replayed may show one finding.
  links.forEach((link, at) => link.addEventListener("click", (event) => {
    event.preventDefault();
    window.history.replaceState(null, "", linkTo(findings[at].id));
    open(at);
    link.scrollIntoView({ block: "nearest" });
  }));
  window.addEventListener("hashchange", () => {
    follow();
    element.scrollIntoView();
  });
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => story.move(-1),
    ArrowRight: () => story.move(1),
    m: () => story.show(story.first),
    j: () => links[current + 1]?.click(),
    k: () => links[current - 1]?.click(),
  };
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  return { element, follow };
}

function goals() {
  const reached = report.goals.filter((goal) => goal.hits > 0).length;
  return make("section.card", { id: "goals" },
    make("h2", {}, `Goals: ${reached} of ${report.goals.length} reached`),
    make("div.row", {}, ...report.goals.map(({ name, hits }) => make(`div.goal.${hits > 0 ? "good" : "warn"}`, {},
      make("b", {}, name), hits === 0 ? "not reached" : hits === 1 ? "1 story" : `${hits} stories`))));
}

/** @param {Grid} grid */
function coverage({ faults, rows, idle }) {
  const most = rows.flatMap((row) => row.cells).reduce((so, cell) => Math.max(so, cell.count), 1);
  const body = rows.map((row) => make("tr", {}, make("th", { scope: "row" }, row.operation),
    ...row.cells.map((cell) => make("td", { style: `--heat: ${(32 * Math.log1p(cell.count)) / Math.log1p(most)}%` },
      ...cell.findings.map((id) => make("a", { href: linkTo(id), title: id }, "●")),
      cell.count > 0 ? cell.count.toLocaleString("en") : "–"))));
  const head = make("tr", {}, make("th"), ...faults.map((name) => make("th", { scope: "col" }, name || "no fault")));
  return make("section.card", { id: "grid" },
    make("h2", {}, "Operation by fault"),
    make("div.scroll", {}, make("table", {}, head, ...body)),
    make("p.faint", {}, "Calls while the fault was active. ● is a finding there, during the fault or after it."),
    ...idle.map((line) => make("p", {}, `Idle, ${line}`)));
}

function timeline() {
  const [left, right, top, bottom] = [36, 584, 12, 166];
  const sorted = [...findings].sort((one, other) => one.seconds - other.seconds);
  const end = Math.max(report.seconds, ...sorted.map((finding) => finding.seconds), 0.001);
  const x = (/** @type {number} */ seconds) => left + ((right - left) * seconds) / end;
  const y = (/** @type {number} */ count) => bottom - ((bottom - top) * count) / sorted.length;
  const curve = sorted.map((finding, at) => `H${x(finding.seconds)}V${y(at + 1)}`).join("");
  return make("section.card", { id: "timeline" }, make("h2", {}, "Findings over time"),
    draw("svg", { viewBox: "0 0 600 190", "aria-label": "Findings so far, by time into the run" },
      draw("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
      draw("path", { class: "curve", d: `M${left} ${bottom}${curve}H${right}` }),
      ...[0, sorted.length].map((count) =>
        draw("text", { x: left - 10, y: y(count) + 4, "text-anchor": "end" }, String(count))),
      ...["start", "middle", "end"].map((anchor, half) =>
        draw("text", { x: x((end * half) / 2), y: bottom + 18, "text-anchor": anchor }, duration((end * half) / 2))),
      ...sorted.map((finding, at) => draw("a", { href: linkTo(finding.id) },
        draw("title", {}, `${finding.id} after ${duration(finding.seconds)}: ${finding.headline}`),
        draw("circle", { cx: x(finding.seconds), cy: y(at + 1), r: 6 })))));
}

/** @param {Speed} speed */
function budget(speed) {
  const longest = Math.max(speed.old, speed.new, Number.MIN_VALUE);
  return make("section.card", { id: "speed" },
    make("div.row", {}, make("h2", {}, "Speed budget"),
      make(`span.tag.${speed.within ? "good" : "warn"}`, {}, speed.within ? "within" : "over"),
      make("span.faint", {}, "apart from the verdict")),
    make("div.bars", {}, ...sides.flatMap((side) => [
      make("h3", {}, side),
      make(`div.bar.${side}`, { style: `width: ${(100 * speed[side]) / longest}%` }),
      make("code", {}, duration(speed[side]))])),
    make("p.faint", {}, speed.text));
}

const opened = findings.length > 0 ? browser() : null;
const remarks = make(`section.card.${report.doubtful ? "warn" : "quiet"}`, { id: "remarks" },
  make("h2", {}, "Notes"), make("pre", {}, report.remarks.trimEnd()));
fill(document.body, {}, [
  header(),
  // What limits the verdict is read before the findings; the rest can wait.
  report.doubtful && remarks,
  opened && opened.element,
  report.goals.length > 0 && goals(),
  make("div.cards", {}, report.grid.rows.length > 0 && coverage(report.grid), opened && timeline(),
    report.speed && budget(report.speed)),
  report.excused !== "" && make("section.card.quiet", { id: "excused" },
    make("h2", {}, "Excused"), make("pre", {}, report.excused.trimEnd())),
  !report.doubtful && report.remarks !== "" && remarks,
]);
opened?.follow();
document.getElementById("plain")?.remove();
