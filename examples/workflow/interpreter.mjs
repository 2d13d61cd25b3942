// The old side: a workflow moves money in one account, and leaves a trace of what it did.

/**
 * @typedef {{type: "workday"} | {type: "above", cents: number} | {type: "not", of: Condition}} Condition
 * @typedef {{type: "remind"}
 *   | {type: "deposit" | "withdraw", cents: number}
 *   | {type: "interest", percent: number}
 *   | {type: "sequence", steps: Step[]}
 *   | {type: "repeat", times: number, step: Step}
 *   | {type: "branch", if: Condition, then: Step, else?: Step}
 *   | {type: "attempt", step: Step}} Step
 */

const LIMIT = 1_000_000;

class Refused extends Error {}

class Run {
  /** @type {object[]} */
  trace = [];

  /** @param {number} balance @param {string} today */
  constructor(balance, today) {
    this.balance = balance;
    this.weekday = new Date(today).getUTCDay();
  }

  /** @param {Step} step */
  perform(step) {
    switch (step.type) {
      case "remind":
        return this.record("remind", { weekday: this.weekday });
      case "deposit":
        return this.settle("deposit", this.balance + step.cents);
      case "withdraw":
        if (step.cents > this.balance) throw new Refused(`cannot withdraw ${step.cents} from ${this.balance}`);
        return this.settle("withdraw", this.balance - step.cents);
      case "interest":
        return this.settle("interest", Math.round((this.balance * (100 + step.percent)) / 100));
      case "sequence":
        return step.steps.forEach((inner) => this.perform(inner));
      case "repeat":
        for (let i = 0; i < step.times; i++) this.perform(step.step);
        return;
      case "branch": {
        this.record("branch");
        const chosen = this.holds(step.if) ? step.then : step.else;
        if (chosen) this.perform(chosen);
        return;
      }
      case "attempt":
        if (this.refusal(step.step) !== null) this.record("recovered");
    }
  }

  /** @param {Step} step @returns {string | null} Why the step was refused, if it was. */
  refusal(step) {
    try {
      this.perform(step);
      return null;
    } catch (error) {
      if (error instanceof Refused) return error.message;
      throw error;
    }
  }

  /** @param {Condition} condition @returns {boolean} */
  holds(condition) {
    let result;
    if (condition.type === "workday") result = this.weekday >= 1 && this.weekday <= 5;
    else if (condition.type === "above") result = this.balance > condition.cents;
    else result = !this.holds(condition.of);
    this.record(`${condition.type}: ${result ? "yes" : "no"}`);
    return result;
  }

  /** @param {string} event @param {number} balance */
  settle(event, balance) {
    if (balance > LIMIT) throw new Refused(`${event} would pass the limit of ${LIMIT}`);
    this.balance = balance;
    this.record(event);
  }

  /** @param {string} event */
  record(event, details = {}) {
    this.trace.push({ event, balance: this.balance, ...details, at: new Date().toISOString() });
  }
}

export class Interpreter {
  /** @param {Step} workflow @param {number} balance @param {string} today */
  run(workflow, balance, today) {
    const started = performance.now();
    const state = new Run(balance, today);
    const error = state.refusal(workflow);
    return { trace: state.trace, error, milliseconds: performance.now() - started };
  }
}
