"""Which selections are worth timing for one group of kernels, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from candidates import UNCHANGED, Option, Selection, Site, Strategy, in_order

# Times closer than this count as equal, and the simpler rewrite is preferred.
TIE = 1.005
# For a site that the fastest selection leaves alone.
FIRST_TRIES = [Strategy("registers", 16, True), Strategy("loads-first", 4), Strategy("in-turn", 4)]


def with_options(selection: Selection, options: Iterable[Option]) -> Selection:
    """Each option displaces its site's current one, and those that it conflicts with."""
    for new in options:
        kept = (o for o in selection if o.site is not new.site and o.number not in new.conflicts)
        selection = frozenset([*kept, new])
    return selection


def closest(site: Site, wanted: Strategy) -> list[Option]:
    """The option that is most like `wanted`, unless none has its form or its place."""
    # Some loops can only be batched, which loads into registers too.
    places = {wanted.into, "batch"} if wanted.into == "registers" else {wanted.into}
    ranked = [
        (
            has.into != wanted.into,
            has.wide != wanted.wide,
            abs(has.distance - wanted.distance),
            index,
        )
        for index, option in enumerate(site.options)
        if (has := option.strategy) and has.into in places
    ]
    return [site.options[min(ranked)[-1]]] if ranked else []


def stepped(option: Option, steps: int) -> Option:
    """The same kind of prefetch, that many distances further ahead, as far as there are any."""
    assert option.strategy
    kind = option.strategy.into, option.strategy.wide
    ladder = [o for o in option.site.options if (s := o.strategy) and (s.into, s.wide) == kind]
    return ladder[max(0, min(ladder.index(option) + steps, len(ladder) - 1))]


def other_width(option: Option) -> list[Option]:
    assert option.strategy
    return closest(option.site, option.strategy._replace(wide=not option.strategy.wide))


def complexity(selection: Selection) -> tuple[int, int]:
    return len(selection), sum(o.strategy.distance for o in selection if o.strategy)


@dataclass(eq=False)
class Group:
    """Kernels that share rewritten code, and so are decided together."""

    kernels: list[str]
    sites: list[Site]
    budgets: list[Site]
    """They are searched afterwards, on top of the best of `sites`."""
    scores: dict[Selection, float] = field(default_factory=dict)
    """Time as a fraction of the original's."""
    failures: dict[Selection, str] = field(default_factory=dict)
    losers: dict[Selection, str] = field(default_factory=dict)
    """An instance that the selection made slower. Its neighbours are still worth a try."""

    def ranking(self) -> list[Selection]:
        return sorted(self.scores.keys() - self.failures.keys(), key=self.scores.__getitem__)

    def best(self) -> Selection:
        ranking = [selection for selection in self.ranking() if selection not in self.losers]
        if not ranking:
            return UNCHANGED
        limit = self.scores[ranking[0]] * TIE
        return min((s for s in ranking if self.scores[s] <= limit), key=complexity)

    def propose(self, count: int) -> list[Selection]:
        """Untried selections: a coarse survey first, then the neighbours of the fastest."""
        around = (self.neighbours(selection) for selection in self.ranking())
        proposed: list[Selection] = []
        for selection in chain(*around, self.survey()):
            if len(proposed) == count:
                break
            known = selection in self.scores or selection in self.failures
            if selection and not known and selection not in proposed:
                proposed.append(selection)
        return proposed

    def survey(self) -> Iterator[Selection]:
        loops = [site for site in self.sites if site.has_strategies]
        rest = with_options(UNCHANGED, (s.options[0] for s in self.sites if not s.has_strategies))

        def everywhere(*wanted: Strategy) -> Selection:
            # A loop's rewrite comes last, to displace that of its kernel.
            found = (o for each in reversed(wanted) for site in loops for o in closest(site, each))
            return with_options(rest, found)

        yield frozenset(o for site in self.sites for o in site.options if o.default)
        yield everywhere(Strategy("registers", 32, wide=True), Strategy("packs", 8))
        yield everywhere(Strategy("registers", 8), Strategy("loads-first", 4))
        yield rest
        yield everywhere(Strategy("l2", 8), Strategy("in-turn", 4))
        yield everywhere(Strategy("registers", 32), Strategy("loads-first", 2))
        yield everywhere(Strategy("registers", 64, wide=True), Strategy("packs", 4))
        yield everywhere(Strategy("registers", 16), Strategy("in-turn", 2))
        # Reached if all of the above failed: one rewrite at a time may still pass.
        for site in self.sites:
            yield frozenset([site.options[len(site.options) // 2]])

    def neighbours(self, selection: Selection) -> Iterator[Selection]:
        """Changes to all the loops or to a whole rule come before changes to one site."""
        loops = [option for option in in_order(selection) if option.strategy]
        others = [site for site in self.sites if not site.has_strategies]

        def toggled(sites: list[Site]) -> Selection:
            options = [site.options[0] for site in sites]
            if selection.isdisjoint(options):
                return with_options(selection, options)
            return selection.difference(options)

        yield with_options(selection, (stepped(loop, 1) for loop in loops))
        yield with_options(selection, (stepped(loop, -1) for loop in loops))
        yield with_options(selection, chain(*map(other_width, loops)))
        for rule in dict.fromkeys(site.rule for site in others):
            yield toggled([site for site in others if site.rule == rule])
        for loop in loops:
            yield selection - {loop}
        for site in self.sites:
            if site.has_strategies and selection.isdisjoint(site.options):
                for wanted in FIRST_TRIES:
                    yield with_options(selection, closest(site, wanted))
        yield with_options(selection, (stepped(loop, 2) for loop in loops))
        yield with_options(selection, (stepped(loop, -2) for loop in loops))
        for loop in loops:
            yield with_options(selection, [stepped(loop, 2)])
            yield with_options(selection, [stepped(loop, -2)])
            yield with_options(selection, other_width(loop))
        for site in others:
            yield toggled([site])


def find_groups(sites: list[Site]) -> list[Group]:
    groups: dict[str, Group] = {}
    for site in sites:
        linked = dict.fromkeys(groups[name] for name in site.kernels if name in groups)
        merged = Group(
            sorted({*site.kernels, *(name for group in linked for name in group.kernels)}),
            [other for group in linked for other in group.sites],
            [other for group in linked for other in group.budgets],
        )
        (merged.budgets if site.is_budget else merged.sites).append(site)
        groups.update(dict.fromkeys(merged.kernels, merged))
    return list(dict.fromkeys(groups.values()))
