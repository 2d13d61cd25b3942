const { execSync } = require("node:child_process");
const fs = require("node:fs");
const { emit } = require("ordeal-adapter.cjs");

console.log("stray at load");

class Refused extends Error {}

class Awkward {
  constructor(start = 0) {
    this.total = start;
    this._jammed = false;
  }

  add(amount /* ), */, times = 1) {
    if (this._jammed) throw new Refused("jammed");
    this.total += amount * times;
    emit("added", amount, this.total);
    return this.total;
  }

  echo = async value => new Promise((resolve) => setTimeout(resolve, 0, value));

  big() {
    return 2n ** 64n - 1n;
  }

  chatter() {
    console.log("stray print");
    fs.writeSync(1, "stray write\n");
    execSync("echo stray child", { stdio: ["ignore", "inherit", "inherit"] });
  }

  unholdable(kind) {
    const cycle = [];
    cycle.push(cycle);
    const kinds = { nan: NaN, text: "\ud800", set: new Set([1]), keys: new Map([[1, 2]]), cycle, object: this };
    return { inside: [kinds[kind]] };
  }

  emit_unholdable() {
    try {
      emit("measured", Infinity);
    } catch {
      // Swallowed, as careless code would.
    }
  }
}

function fault(awkward, name, value) {
  if (name !== "jam") throw new Refused("no such fault");
  awkward._jammed = value;
}

const state = (awkward) => ({ jammed: awkward._jammed });
const encode = (value) => (value instanceof Set ? [...value].sort() : undefined);

module.exports = { Awkward, fault, state, encode };
