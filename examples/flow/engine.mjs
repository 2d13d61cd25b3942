// The new side: an engine that walks graph.json. BUG=late_break plants a break: one routing rule is off by one.
import { readFileSync } from "node:fs";
import { Memory } from "./memory.mjs";

/** @typedef {{if?: [string, ">=" | "==", any], do?: string, to: string}} Rule */
/** @typedef {Record<string, Rule[]>} Routes */
/** @typedef {{do?: string, say?: string, next?: Rule[], ask?: string, on?: Routes, end?: string}} Node */

/** @type {{start: string, nodes: Record<string, Node>}} */
const graph = JSON.parse(readFileSync(new URL("graph.json", import.meta.url), "utf8"));

if (process.env.BUG === "late_break") {
  const rule = graph.nodes.choose_next.next?.find(({ to }) => to === "comfort_break");
  if (rule?.if) rule.if[2] += 1;
}

export class Engine {
  #memory = new Memory(0, {});
  #node = graph.nodes[graph.start];
  #visited = new Set([graph.start]);

  /** @param {number} seed @param {Record<string, boolean>} switches */
  start(seed, switches) {
    this.#memory = new Memory(seed, switches);
    return this.frame();
  }

  /** The client's answer to a prompt. @param {string} name @param {unknown} answer */
  signal(name, answer = null) {
    const rules = this.#node.on?.[name];
    if (!rules) throw new Error(`no route for ${name}`);
    this.#memory.answer = answer;
    this.#follow(rules);
    return this.frame();
  }

  /** The app calls this when the voice has finished a beat. */
  advance() {
    if (this.#node.next) this.#follow(this.#node.next);
    return this.frame();
  }

  frame() {
    const { say, ask, end } = this.#node;
    if (say) return { kind: "beat", say };
    if (end) return { kind: "end", end, winner: this.#memory.winner };
    if (ask === "menu") return { kind: "prompt", ask, options: this.#memory.best() };
    return { kind: "prompt", ask, subject: ask === "rest" ? null : this.#memory.current };
  }

  visited() {
    return [...this.#visited];
  }

  /** @param {Rule[]} rules */
  #follow(rules) {
    const facts = this.#memory.facts();
    const rule = rules.find(({ if: test }) => {
      if (!test) return true;
      const [fact, operator, value] = test;
      return operator === ">=" ? facts[fact] >= value : facts[fact] === value;
    });
    if (!rule) throw new Error("no rule applies");
    this.#node = graph.nodes[rule.to];
    this.#visited.add(rule.to);
    for (const action of [rule.do, this.#node.do]) if (action) this.#memory.perform(action);
    // A node with nothing to say only routes.
    if (this.#node.next && !this.#node.say) this.#follow(this.#node.next);
  }
}
