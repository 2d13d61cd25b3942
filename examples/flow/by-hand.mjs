// The old side: the step that finds a helpful movement, as hand-written logic.
import { shuffledMovements } from "./movements.mjs";

/** @typedef {{seed: number, watchFirst: boolean, retryUnsure: boolean}} Settings */
/** @typedef {{type: string, rating?: string, movement?: string}} ClientEvent */
/** @typedef {{type: string, movement?: string, among?: string[]}} Waiting */

/**
 * What the screen waits for after these events.
 * @param {Settings} settings @param {ClientEvent[]} events @returns {Waiting}
 */
export function waitingFor(settings, events) {
  const unread = [...events];
  const movements = shuffledMovements(settings.seed);
  /** @type {Record<string, string[]>} */
  const rated = { yes: [], a_little: [], no: [], not_sure: [] };
  let hurts = 0;
  let ratingsSinceBreak = 0;

  for (const movement of movements) {
    if (rated.yes.length === 2) break;
    if (ratingsSinceBreak >= 3) {
      if (!unread.shift()) return { type: "break" };
      ratingsSinceBreak = 0;
    }
    if (settings.watchFirst && !unread.shift()) return { type: "watch", movement };
    for (let tries = settings.retryUnsure ? 2 : 1; tries > 0; tries--) {
      const attempt = unread.shift();
      if (!attempt) return { type: "try", movement };
      if (attempt.type === "hurt") {
        if (++hurts === 2) return { type: "stop" };
        break;
      }
      const rating = unread.shift()?.rating;
      if (!rating) return { type: "rate", movement };
      ratingsSinceBreak++;
      rated[rating].push(movement);
      if (rating !== "not_sure") break;
    }
  }

  const best = rated.yes.length > 0 ? rated.yes : rated.a_little;
  if (best.length === 0) return { type: "none" };
  const winner = best.length === 1 ? best[0] : unread.shift()?.movement;
  return winner ? { type: "validate", movement: winner } : { type: "pick", among: best };
}

/** Keeps the events, as the app does. */
export class Session {
  #settings = { seed: 0, watchFirst: false, retryUnsure: false };
  /** @type {ClientEvent[]} */
  #events = [];

  /** @param {Settings} settings */
  begin(settings) {
    this.#settings = settings;
  }

  /** @param {ClientEvent} event */
  append(event) {
    this.#events.push(event);
  }

  waiting() {
    return waitingFor(this.#settings, this.#events);
  }
}
