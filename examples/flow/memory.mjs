// What the graph's rules can ask about (`if`) and change (`do`).
import { shuffledMovements } from "./movements.mjs";

export class Memory {
  /** @type {any} */
  answer = null;
  current = "";
  /** @type {string | null} */
  winner = null;
  /** @type {Map<string, string>} */
  #scores = new Map();
  #counts = { tries: 0, pains: 0, sinceBreak: 0 };
  #queue;
  #switches;

  /** @param {number} seed @param {Record<string, boolean>} switches */
  constructor(seed, switches) {
    this.#queue = shuffledMovements(seed);
    this.#switches = switches;
  }

  /** @returns {Record<string, any>} */
  facts() {
    const { answer } = this;
    const helped = this.#scoring("yes").length;
    const sizes = { remaining: this.#queue.length, helped, contenders: this.best().length };
    return Object.assign(sizes, this.#switches, this.#counts, { answer });
  }

  /** @param {string} action */
  perform(action) {
    switch (action) {
      case "takeNext":
        this.current = this.#queue.shift() ?? "";
        this.#counts.tries = 0;
        break;
      case "noteScore":
        this.#scores.set(this.current, this.answer);
        this.#counts.tries++;
        this.#counts.sinceBreak++;
        break;
      case "notePain":
        this.#counts.pains++;
        break;
      case "rest":
        this.#counts.sinceBreak = 0;
        break;
      case "takeBest":
        this.winner = this.best()[0];
        break;
      case "takeAnswer":
        this.winner = this.answer;
        break;
      default:
        throw new Error(`no action ${action}`);
    }
  }

  best() {
    const helped = this.#scoring("yes");
    return helped.length > 0 ? helped : this.#scoring("a_little");
  }

  /** @param {string} score */
  #scoring(score) {
    return [...this.#scores.keys()].filter((movement) => this.#scores.get(movement) === score);
  }
}
