"""Which register budgets are worth timing for one kernel, and in what order."""

from dataclasses import dataclass, field
from math import log

from candidates import UNCHANGED, Selection, Site
from measurer import Run

# ptxas has seldom gained from less than this share of the registers that it chose.
LEAST_SHARE = 0.5
LEAST_GAIN = 0.02


@dataclass(eq=False)
class Ladder:
    """A kernel's budgets. They affect no other kernel, so its own time judges them."""

    kernels: list[str]
    """Its instances."""
    sites: list[Site]
    registers: int
    """What ptxas chose with no budget."""
    scores: dict[int, float] = field(default_factory=dict)
    """Time as a fraction of that with no budget."""
    taken: dict[int, int] = field(default_factory=dict)
    """The registers that ptxas took under each budget."""
    tried: set[int] = field(default_factory=set)

    def selection(self, budget: int | None) -> Selection:
        options = (o for site in self.sites for o in site.options if o.budget == budget)
        return UNCHANGED.union(options)

    def steps(self) -> list[int]:
        """Those that may give other code than any before them."""
        offered = [{option.budget or 0 for option in site.options} for site in self.sites]
        steps = sorted(n for n in set.intersection(*offered) if n >= LEAST_SHARE * self.registers)
        return [
            step
            for step in steps
            if step not in self.tried
            and not any(taken <= step <= budget for budget, taken in self.taken.items())
        ]

    def best(self) -> int | None:
        gains = [budget for budget, score in self.scores.items() if score * (1 + LEAST_GAIN) < 1]
        return min(gains, key=self.scores.__getitem__, default=None)

    def propose(self) -> int | None:
        """The highest first, which shows how many ptxas wants; then outwards from the best."""
        steps = self.steps()
        if not steps:
            return None
        lower = [step for step in steps if step < self.registers]
        if not self.tried and steps[-1] > self.registers:
            budget = steps[-1]
        elif lower and min(self.tried, default=self.registers) >= self.registers:
            budget = lower[-1]
        else:
            best = self.best()
            centre = min(best, self.taken.get(best, best)) if best else self.registers
            budget = min(steps, key=lambda step: abs(log(step / centre)))
        self.tried.add(budget)
        return budget


def find_ladders(sites: list[Site], run: Run) -> list[Ladder]:
    """For the kernels that the run launches."""
    ladders: dict[tuple[str, ...], Ladder] = {}
    for site in sites:
        if registers := {
            name: run.registers[name] for name in site.kernels if run.registers.get(name)
        }:
            ladder = Ladder([*registers], [], max(registers.values()))
            ladders.setdefault(tuple(registers), ladder).sites.append(site)
    return list(ladders.values())
