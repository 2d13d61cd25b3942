// Answers one line with another: `today`, `random`, or the name of a way to wait for an hour.
import { randomBytes } from "node:crypto";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

const hour = 3_600_000;

/** @param {string} line */
async function answer(line) {
  if (line === "today") return new Date().toISOString().slice(0, 10);
  if (line === "random") return `${randomBytes(8).toString("hex")} ${Math.random()}`;
  const before = Date.now();
  if (line === "timer") await setTimeout(hour);
  if (line === "atomics") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, hour);
  return `${Math.floor((Date.now() - before + 1000) / hour)} h`;
}

createServer((socket) => {
  socket.on("error", () => {});
  socket.on("data", async (line) => socket.write(`${await answer(String(line).trim())}\n`));
}).listen(Number(process.env.PORT), "127.0.0.1");
