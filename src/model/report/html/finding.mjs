// The finding that is open.
/* global document, window */
import { causeOf, linkTo, report, sides } from "./data.mjs";
import { button, make, tag } from "./elements.mjs";
import { pane } from "./story.mjs";

/** @import { DiffLine, Difference, Finding } from "./data.mjs" */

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
  const copy = button("button", { id: "copy", "aria-live": "polite" }, () => {
    // The clipboard's own interface is closed to a page that is served without HTTPS, as many reports are.
    window.getSelection()?.selectAllChildren(code);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }, "Copy");
  return make("div.row.command", {}, code, copy);
}

/** @param {Finding} finding */
export function findingTags(finding) {
  return [tag(finding.contract), finding.flaky && tag("flaky", "warn"), finding.history && tag(finding.history)];
}

/** @param {Finding} finding */
function sameCause(finding) {
  const cause = report.causes[causeOf(finding)];
  return cause.findings.length > 1 && make("div.stack", { id: "same-cause" },
    make("h3", {}, `The findings with this cause. To accept them all, give the group's id, ${cause.group}.`),
    ...cause.findings.map((one) => make("p", {}, make("code.faint", {}, `${one.id} `),
      one === finding ? one.headline : make("a.link", { href: linkTo(one) }, one.headline),
      one.evidence && make("span.faint", {}, ` Evidence: ${one.evidence}`))));
}

/** @param {Finding} finding @param {Node} story */
export function details(finding, story) {
  const [first, ...others] = finding.differences;
  const logs = sides.map((side) => {
    return pane(side, `the end of ${side}'s log`, finding.logs[side] ? [[finding.logs[side], ""]] : []);
  });
  const log = make("details", { id: "logs", ...(finding.exited && { open: "" }) }, make("summary", {}, "Logs"),
    make("div.pair", {}, ...logs));
  return make("article.card", {},
    make("div.row", {}, make("h2.grow", {}, finding.headline), ...findingTags(finding),
      make("code.faint", {}, finding.id)),
    make("p.faint", {}, finding.facts.join(" · ")),
    finding.command && command(finding.command),
    ...finding.notes.map((note) => make("p", {}, `Note: ${note}`)),
    difference(first),
    finding.exited && log,
    finding.steps.length > 0 && story,
    others.length > 0 && make("details", {}, make("summary", {}, `Other differences there (${others.length})`),
      make("div.stack", {}, ...others.map(difference))),
    sameCause(finding),
    !finding.exited && log);
}

/** @param {string} name What the address asks for. */
export function noSuchFinding(name) {
  const remark = report.fixed.includes(name) ? `${name} has been fixed.` : `This run has none with the id ${name}.`;
  return make("article.card.warn", { id: "missing" }, make("h2", {}, "No such finding"), make("p", {}, remark));
}
