// The list of causes, beside the finding that the address names.
/* global document, window */
import { causeOf, findings, linkTo, report } from "./data.mjs";
import { make, markCurrent } from "./elements.mjs";
import { details, findingTags, noSuchFinding } from "./finding.mjs";
import { stepper } from "./story.mjs";

/** @import { Cause } from "./data.mjs" */

/** @param {Cause} cause @param {number} at */
function entry({ findings: [leader, ...others], seen }, at) {
  const more = others.length > 0 ? `, ${others.length + 1} findings` : "";
  return make("li", {},
    make("a.cause", { href: linkTo(leader) }, make("b.number", {}, String(at + 1)),
      make("span", {}, leader.headline),
      make("span.row", {}, ...findingTags(leader), make("span.faint", {}, seen + more))),
    ...others.map((one) => make("a.member", { href: linkTo(one) }, one.headline)));
}

export const nameInAddress = () => new URLSearchParams(`name=${window.location.hash.slice(1)}`).get("name") ?? "";

/** -1 if there is none. A group's id stands for its leader, and no name for the first of all. @param {string} name */
function placeOf(name) {
  const leader = report.causes.find((cause) => cause.group === name)?.findings[0];
  return name ? findings.findIndex((finding) => finding.anchor === name || finding === leader) : 0;
}

export function causes() {
  const entries = report.causes.map(entry);
  const list = make("nav.card", { "aria-label": "Causes" },
    make("h2", {}, entries.length === 1 ? "1 cause" : `${entries.length} causes`),
    make("p.faint", {}, "Findings that have one cause are one entry. Read from the top: the gravest is first, " +
      "and each next one is the most unlike those above it."),
    make("ol", {}, ...entries));
  const links = [...list.querySelectorAll("a")];
  const element = make("main", {}, list);
  let current = 0;
  let story = stepper([]);

  function open() {
    current = placeOf(nameInAddress());
    const finding = findings[current];
    markCurrent(links, current);
    entries.forEach((one, at) => one.classList.toggle("open", current >= 0 && at === causeOf(finding)));
    story = stepper(finding?.steps ?? []);
    element.querySelector("article")?.remove();
    element.append(finding ? details(finding, story.element) : noSuchFinding(nameInAddress()));
    story.begin();
    for (const log of element.querySelectorAll("#logs pre")) log.scrollTop = log.scrollHeight;
    if (finding) list.scrollTop = links[current].offsetTop - list.clientHeight / 2;
  }

  /** @param {number} by */
  function step(by) {
    if (!findings[current + by]) return;
    window.history.pushState(null, "", linkTo(findings[current + by]));
    follow();
  }

  function follow() {
    const listAsItWas = list.scrollTop;
    open();
    // The list moves only if the entry is out of sight, or a second click would hit another.
    list.scrollTop = listAsItWas;
    links[current]?.focus();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => story.move(-1),
    ArrowRight: () => story.move(1),
    m: () => story.goToMismatch(),
    j: () => step(1),
    k: () => step(-1),
    c: () => document.getElementById("copy")?.click(),
  };
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  window.addEventListener("hashchange", follow);
  return { element, open };
}
