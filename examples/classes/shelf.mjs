// The shelf ported to JavaScript. BUG=stays_locked plants a break: a lock is never lifted.
import { EventEmitter } from "node:events";

class OutOfStock extends Error {}
class Locked extends Error {}

export class Shelf extends EventEmitter {
  /** @type {Record<string, number>} */
  stock = Object.create(null);
  _locked = false;

  /** @param {string} item */
  add(item, count = 1) {
    return (this.stock[item] = (this.stock[item] ?? 0) + count);
  }

  /** @param {string} item @param {number} count */
  take(item, count) {
    if (this._locked) throw new Locked("the shelf is locked");
    const have = this.stock[item] ?? 0;
    if (have < count) throw new OutOfStock(`only ${have} of ${item}`);
    if (have === count) {
      delete this.stock[item];
      this.emit("sold_out", item);
    } else {
      this.stock[item] = have - count;
    }
    return have - count;
  }
}

/** The adapter's fault hook. @param {Shelf} shelf @param {string} name @param {boolean} value */
export function fault(shelf, name, value) {
  if (name === "locked" && (value || process.env.BUG !== "stays_locked")) shelf._locked = value;
}
