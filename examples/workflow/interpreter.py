"""The new side: interpreter.mjs in Python.

BUG plants breaks: any of late_branch, sunday and wording, joined by commas.
"""

import os
import time
from datetime import UTC, date, datetime
from typing import Any

BUGS = os.environ.get("BUG", "").split(",")
LIMIT = 1_000_000

Node = dict[str, Any]


class Refused(Exception):
    pass


class Run:
    def __init__(self, balance: int, today: str) -> None:
        self.trace: list[Node] = []
        self.balance = balance
        self.weekday = date.fromisoformat(today).isoweekday()
        if "sunday" not in BUGS:
            self.weekday %= 7  # JavaScript's Sunday is 0.

    def perform(self, step: Node) -> None:
        match step["type"]:
            case "remind":
                self.record("remind", weekday=self.weekday)
            case "deposit":
                self.settle("deposit", self.balance + step["cents"])
            case "withdraw":
                if step["cents"] > self.balance:
                    verb = "take" if "wording" in BUGS else "withdraw"
                    raise Refused(f"cannot {verb} {step['cents']} from {self.balance}")
                self.settle("withdraw", self.balance - step["cents"])
            case "interest":
                # JavaScript rounds a half up, where round() would pick the even neighbour.
                self.settle("interest", (self.balance * (100 + step["percent"]) + 50) // 100)
            case "sequence":
                for inner in step["steps"]:
                    self.perform(inner)
            case "repeat":
                for _ in range(step["times"]):
                    self.perform(step["step"])
            case "branch":
                self.branch(step)
            case "attempt":
                if self.refusal(step["step"]) is not None:
                    self.record("recovered")

    def branch(self, step: Node) -> None:
        if "late_branch" not in BUGS:
            self.record("branch")
        chosen = step["then"] if self.holds(step["if"]) else step.get("else")
        if "late_branch" in BUGS:
            self.record("branch")
        if chosen:
            self.perform(chosen)

    def refusal(self, step: Node) -> str | None:
        """Why the step was refused, if it was."""
        try:
            self.perform(step)
        except Refused as error:
            return str(error)
        return None

    def holds(self, condition: Node) -> bool:
        if condition["type"] == "workday":
            result = 1 <= self.weekday <= 5
        elif condition["type"] == "above":
            result = self.balance > condition["cents"]
        else:
            result = not self.holds(condition["of"])
        self.record(f"{condition['type']}: {'yes' if result else 'no'}")
        return result

    def settle(self, event: str, balance: int) -> None:
        if balance > LIMIT:
            raise Refused(f"{event} would pass the limit of {LIMIT}")
        self.balance = balance
        self.record(event)

    def record(self, event: str, **details: int) -> None:
        self.trace.append({"event": event, "balance": self.balance, **details, "at": datetime.now(UTC).isoformat()})


class Interpreter:
    def run(self, workflow: Node, balance: int, today: str) -> Node:
        started = time.perf_counter()
        state = Run(balance, today)
        error = state.refusal(workflow)
        return {"trace": state.trace, "error": error, "milliseconds": (time.perf_counter() - started) * 1000}
