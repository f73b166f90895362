"""Times candidates for all groups of kernels at once, and keeps what wins beyond the noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median, median_low

from budgets import LEAST_GAIN, Ladder, find_ladders
from candidates import UNCHANGED, Selection, Site, describe
from commands import MeasureError
from kernel_names import kernel_name
from kernel_times import negligible
from measurer import Run
from search_space import Group, find_groups

Measure = Callable[[Selection, str], Run]
"""Builds and runs a selection. Asked again with the same label, it gives the same run."""
Trial = dict[Group, Selection]
"""What one build holds."""

FIRST_ROUNDS, LATER_ROUNDS = (6, 3), 2
FINAL_REPEATS = 5


@dataclass(frozen=True)
class Comparison:
    """Nanoseconds in each run, of the original and of the rewritten code."""

    before: Sequence[float]
    after: Sequence[float]

    @property
    def ratio(self) -> float:
        return median(self.before) / median(self.after)

    @property
    def spread(self) -> float:
        """The two ranges together. Each loses its slowest run: interference only adds time."""
        sides = [sorted(times)[:-1] or times for times in (self.before, self.after)]
        return sum((times[-1] - times[0]) / median(times) for times in sides)

    @property
    def is_gain(self) -> bool:
        return self.ratio - 1 > max(LEAST_GAIN, self.spread)

    @property
    def is_loss(self) -> bool:
        return 1 / self.ratio - 1 > max(LEAST_GAIN, self.spread)


@dataclass
class Verdict:
    group: Group
    kernels: dict[str, Comparison]
    """Those of the group's kernels that the run launches."""
    kept: Selection = UNCHANGED
    total: Comparison | None = None
    """For the group's best candidate, kept or not."""
    matters: bool = True
    """Whether its share of the time is worth a build."""


def selection_of(trial: Trial) -> Selection:
    return UNCHANGED.union(*trial.values())


class Search:
    """Deterministic, so that it resumes by being replayed on the runs already made."""

    def __init__(
        self, sites: list[Site], measure: Measure, report: Callable[[str], None], repeats: int
    ) -> None:
        self.measure, self.report, self.repeats = measure, report, repeats
        self.original = measure(UNCHANGED, "first")
        self.all_groups = find_groups(sites)
        self.unchanged = [self.original]
        times = {name: nanoseconds for name, (nanoseconds, _) in self.original.kernels.items()}
        least = max(negligible(times), 1)
        self.groups = [
            group
            for group in self.all_groups
            if sum(times[name] for name in self.launched(group)) >= least
        ]
        self.failed: dict[Selection, str] = {}
        self.best: Trial = {}
        if not any(map(self.launched, self.all_groups)):
            others = ", ".join(sorted(set(map(kernel_name, times))))
            raise MeasureError(
                "the run launches none of the kernels that cuahead can rewrite, such as "
                f"{kernel_name(self.all_groups[0].kernels[0])}; it launches {others}"
            )

    def launched(self, group: Group) -> list[str]:
        return [name for name in group.kernels if name in self.original.kernels]

    def times(self, runs: list[Run], kernels: list[str]) -> list[float]:
        """Scaled to the original's launches, since a program need not repeat their number."""

        def scaled(run: Run, name: str) -> float:
            nanoseconds, launches = run.kernels[name]
            return nanoseconds / launches * self.original.kernels[name][1]

        return [sum(scaled(run, name) for name in kernels) for run in runs]

    def loser(self, before: list[Run], after: list[Run], kernels: list[str]) -> str | None:
        """One of several instances that is slower in every run, whatever their total does."""
        for name in kernels if len(kernels) > 1 else []:
            if min(self.times(after, [name])) > max(self.times(before, [name])) * (1 + LEAST_GAIN):
                return name
        return None

    def run(self, trial: Trial, label: str) -> Run | None:
        selection = selection_of(trial)
        if selection in self.failed:
            return None
        run = self.measure(selection, label)
        missing = [k for g in self.groups for k in self.launched(g) if k not in run.kernels]
        if not run.failure and not missing:
            return run
        if not selection:
            raise MeasureError(f"{missing[0]} is launched by some runs and not by others")
        self.failed[selection] = run.failure or f"the run no longer launches {missing[0]}"
        return None

    def passing_part(self, good: Trial, doubtful: Trial, label: str) -> Trial:
        """Adds to `good` what it can of `doubtful`, and finds the culprits by bisection."""
        both = good | doubtful
        if not doubtful or self.run(both, label):
            return both
        items = list(doubtful.items())
        if len(items) == 1:
            group, selection = items[0]
            group.failures[selection] = self.failed[selection_of(both)]
            names = ", ".join(sorted(set(map(kernel_name, group.kernels))))
            self.report(f"rejected {names} with {describe(selection)}: {group.failures[selection]}")
            return good
        half = len(items) // 2
        good = self.passing_part(good, dict(items[:half]), label)
        return self.passing_part(good, dict(items[half:]), label)

    def interleave(
        self, trials: list[Trial], stage: str, repeats: int
    ) -> list[tuple[Trial, list[Run]]]:
        """Runs the trials in turn. Returns what passes of each, and its runs."""
        while True:
            trials = [self.passing_part({}, trial, f"{stage}, run 1") for trial in trials]
            runs: list[list[Run]] = [[] for _ in trials]
            for repeat in range(repeats):
                # Back and forth, so that a drifting clock favours no build.
                for trial, own in list(zip(trials, runs, strict=True))[:: -1 if repeat % 2 else 1]:
                    if run := self.run(trial, f"{stage}, run {repeat + 1}"):
                        own.append(run)
            if all(len(own) == repeats for own in runs):
                return list(zip(trials, runs, strict=True))

    def explore(self, builds: int) -> None:
        self.explore_rewrites(builds)
        self.best = {
            group: choice
            for group in self.groups
            if (choice := group.best()) and group.scores[choice] * (1 + LEAST_GAIN / 2) < 1
        }
        if any(find_ladders(group.budgets, self.original) for group in self.groups):
            self.explore_budgets(ceil(builds / 3))

    def explore_rewrites(self, builds: int) -> None:
        sizes, done, rounds = iter(FIRST_ROUNDS), 0, 0
        while done < builds:
            size = min(next(sizes, LATER_ROUNDS), builds - done)
            proposed = {group: group.propose(size) for group in self.groups}
            trials = [
                {group: own[index] for group, own in proposed.items() if index < len(own)}
                for index in range(max(map(len, proposed.values()), default=0))
            ]
            if not trials:
                return
            rounds += 1
            self.report(f"round {rounds}: builds {done + 1} to {done + len(trials)} of {builds}")
            done += len(trials)
            (_, originals), *results = self.interleave(
                [{}, *trials], f"round {rounds}", self.repeats
            )
            self.unchanged += originals
            for trial, runs in results:
                for group, selection in trial.items():
                    kernels = self.launched(group)
                    before = median_low(self.times(originals, kernels))
                    group.scores[selection] = median_low(self.times(runs, kernels)) / before
                    if loser := self.loser(self.unchanged, runs, kernels):
                        group.losers[selection] = loser

    def explore_budgets(self, builds: int) -> None:
        """Each build tries one more budget for every kernel, on top of the rewrites that gain."""
        self.report(f"register budgets: up to {builds} builds")
        gains = {g: best for g, best in self.best.items() if g.scores[best] * (1 + LEAST_GAIN) < 1}
        [(base, unlimited)] = self.interleave([gains], "no budgets", self.repeats)
        ladders = {group: find_ladders(group.budgets, unlimited[0]) for group in self.groups}

        def with_budgets(budgets: dict[Ladder, int | None]) -> Trial:
            trial = {
                group: base.get(group, UNCHANGED).union(*(k.selection(budgets[k]) for k in own))
                for group, own in ladders.items()
            }
            return {group: selection for group, selection in trial.items() if selection}

        for build in range(builds):
            budgets = {ladder: ladder.propose() for own in ladders.values() for ladder in own}
            if not any(budgets.values()):
                break
            [(trial, runs)] = self.interleave(
                [with_budgets(budgets)], f"budgets {build + 1}", self.repeats
            )
            for ladder in (ladder for group in trial for ladder in ladders[group]):
                if budget := budgets[ladder]:
                    own = ladder.kernels
                    ladder.taken[budget] = max(runs[0].registers.get(k) or budget for k in own)
                    if not self.loser(unlimited, runs, own):
                        before = median_low(self.times(unlimited, own))
                        ladder.scores[budget] = median_low(self.times(runs, own)) / before
        self.best |= with_budgets({k: k.best() for own in ladders.values() for k in own})

    def confirm(self) -> list[Verdict]:
        """Judges each group's best on fresh runs: the best of many scores is partly luck."""
        best: Trial = {}
        originals = runs = self.unchanged
        if self.best:
            self.report("measuring the best candidates again")
            (_, originals), (best, runs) = self.interleave(
                [{}, self.best], "final", max(FINAL_REPEATS, self.repeats)
            )

        def compare(kernels: list[str]) -> Comparison:
            def times(of: list[Run]) -> list[float]:
                # A kernel that does not matter need not be in every run.
                complete = [run for run in of if all(name in run.kernels for name in kernels)]
                return self.times(complete or [self.original], kernels)

            return Comparison(times(originals), times(runs))

        def wins(group: Group) -> bool:
            instances = (compare([name]) for name in self.launched(group))
            return totals[group].is_gain and not any(each.is_loss for each in instances)

        totals = {group: compare(self.launched(group)) for group in best}
        gains = {group: best[group] for group in best if wins(group)}
        # What is stored has itself been built and checked.
        kept = self.passing_part({}, gains, "final, run 1")
        return [
            Verdict(
                group,
                {name: compare([name]) for name in self.launched(group)},
                kept.get(group, UNCHANGED),
                totals.get(group),
                group in self.groups,
            )
            for group in self.all_groups
        ]
