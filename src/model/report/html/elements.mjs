// Nothing here parses markup, so text from a service can only be text.
/* global document */

/**
 * @typedef {Node | string | false | null} Child
 * @typedef {Record<string, string | number>} Attributes
 */

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} kind A tag and its classes, as in "div.row". @param {Attributes} attributes @param {Child[]} rest */
export function make(kind, attributes = {}, ...rest) {
  const [name, ...classes] = kind.split(".");
  return fill(document.createElement(name), { class: classes.join(" "), ...attributes }, rest);
}

/** @param {string} name @param {Attributes} attributes @param {Child[]} children */
export function draw(name, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

/** @param {string} kind @param {Attributes} attributes @param {() => void} action @param {Child[]} children */
export function button(kind, attributes, action, ...children) {
  const element = make(kind, { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} text @param {string} [tone] */
export const tag = (text, tone = "quiet") => make(`span.tag.${tone}`, {}, text.replaceAll("_", " "));

/** Tab stops at the current one alone, and so soon gets past them all. @param {Element[]} all @param {number} at */
export function markCurrent(all, at) {
  all.forEach((one, place) => {
    fill(one, { "aria-current": String(place === at), tabindex: place === Math.max(at, 0) ? 0 : -1 }, []);
  });
}

/** @param {number} seconds */
export function duration(seconds) {
  const [size, unit] = seconds >= 7200 ? [3600, "h"] : seconds >= 120 ? [60, "min"] : [1, "s"];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}
