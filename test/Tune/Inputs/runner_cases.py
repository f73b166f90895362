"""Tests of the search, the timer's records and the copying, without cuahead."""

import itertools
import json
import os
import random
import tempfile
import unittest
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

from candidates import UNCHANGED, Option, Selection, Site, Strategy
from kernel_names import instance_name, kernel_name, shortest_names
from kernel_times import read_records
from measurer import Run
from output_check import OutputCheck
from search import Search, Verdict
from workspace import copy_project

RECORDED = json.loads(Path(__file__).with_name("timings.json").read_text())
NUMBERS = itertools.count()


def make_site(kernels: list[str], strategies: list[Strategy] | None = None) -> Site:
    site = Site("prefetch" if strategies else "restrict", "site", kernels, [])
    for strategy in sorted(strategies) if strategies else [None]:
        site.options.append(Option(next(NUMBERS), site, strategy, False, [], [], set()))
    return site


def recorded_sites(kernel: str, recording: str) -> list[Site]:
    strategies = [
        Strategy("l2" if words[1] == "l2" else "registers", int(words[2]), words[1] == "wide")
        for words in map(str.split, RECORDED)
        if words[0] == f"{recording}:" and words[-1].isdigit() and words[1] != "restrict"
    ]
    return [make_site([kernel]), make_site([kernel], strategies)]


def recorded_times(recording: str, selection: Selection) -> list[int]:
    words = ["restrict" for option in selection if not option.strategy]
    for into, distance, wide in (option.strategy for option in selection if option.strategy):
        words += ["wide" if wide else into, str(distance)]
    return list(RECORDED[f"{recording}: {' '.join(words) or 'plain'}"])


def tune(
    sites: list[Site], time: Callable[[str, Selection], int | None], builds: int = 13
) -> tuple[list[Verdict], int]:
    """`time` gives a kernel's nanoseconds, or None to fail. Also returns the number of builds."""
    runs: dict[tuple[Selection, str], Run] = {}
    names = sorted({name for site in sites for name in site.kernels})

    def measure(selection: Selection, label: str) -> Run:
        run = Run()
        for name in names:
            own = time(name, frozenset(o for o in selection if name in o.site.kernels))
            run.kernels[name] = own or 0, 1
            run.failure = run.failure if own else "it failed"
        return runs.setdefault((selection, label), run)

    search = Search(sites, measure, lambda message: None, repeats=3)
    search.explore(builds)
    return search.confirm(), len({selection for selection, _ in runs})


class SearchTest(unittest.TestCase):
    def test_comes_close_to_the_best_recorded_variant_in_a_fixed_number_of_builds(self) -> None:
        draw = random.Random(1)
        recordings = {f"{name}{n}": name for name in ("column_dot", "row_dot") for n in range(20)}
        verdicts, builds = tune(
            [site for item in recordings.items() for site in recorded_sites(*item)],
            lambda name, own: draw.choice(recorded_times(recordings[name], own)),
        )
        self.assertLessEqual(builds, 1 + 13 + 2)
        for verdict in verdicts:
            recording = recordings[verdict.group.kernels[0]]
            best = min(median(t) for key, t in RECORDED.items() if key.startswith(recording))
            self.assertLess(median(recorded_times(recording, verdict.kept)), best * 1.05)

    def test_noise_is_not_a_gain(self) -> None:
        draw = random.Random(2)
        verdicts, _ = tune(
            [site for n in range(200) for site in recorded_sites(f"k{n}", "row_dot")],
            lambda name, own: int(draw.gauss(1e6, 5e4)),
        )
        self.assertLessEqual(sum(bool(verdict.kept) for verdict in verdicts), 4)

    def test_a_kernel_that_only_loses_is_left_alone(self) -> None:
        [verdict], _ = tune(recorded_sites("k", "row_dot"), lambda name, own: 100 + len(own))
        self.assertEqual(verdict.kept, UNCHANGED)

    def test_each_loop_of_a_kernel_gets_its_own_choice(self) -> None:
        ladder = [Strategy("registers", distance, False) for distance in (4, 8, 16, 32, 64)]
        near, far, losing = (make_site(["k"], ladder) for _ in range(3))
        costs = {near: [-20, -40, -30, -10, 0], far: [-10, -20, -40, -80, -50], losing: [9] * 5}
        [verdict], _ = tune(
            [near, far, losing],
            lambda name, own: 200 + sum(costs[o.site][o.site.options.index(o)] for o in own),
            builds=30,
        )
        self.assertEqual(verdict.kept, {near.options[1], far.options[3]})

    def test_kernels_that_share_a_function_are_judged_together(self) -> None:
        after = {"gains": 10, "loses": 110}
        [verdict], _ = tune([make_site([*after])], lambda name, own: after[name] if own else 100)
        self.assertEqual((verdict.group.kernels, verdict.kept), ([*after], UNCHANGED))

    def test_a_failure_that_shows_only_in_a_later_run_rejects(self) -> None:
        calls = itertools.count()

        def time(name: str, own: Selection) -> int | None:
            if name == "flaky" and own and next(calls) >= 4:
                return None
            return 50 if own else 100

        verdicts, _ = tune([make_site(["flaky"]), make_site(["sound"])], time)
        self.assertEqual([bool(verdict.kept) for verdict in verdicts], [False, True])


class TimerRecordsTest(unittest.TestCase):
    def test_every_launch_of_every_process_counts_once(self) -> None:
        records = read_records(Path(os.environ["TIMER_FILES"]))
        counts: Counter[str] = Counter()
        for each in records.launches:
            counts[kernel_name(each.instance)] += each.count
        self.assertEqual((len(counts), [*records.warnings()], [*records.gpus]), (10, [], ["sm_90"]))
        self.assertIn("outer::instances_2", counts)
        for name, launches in counts.items():
            self.assertEqual(str(launches), name.rpartition("_")[2], name)

    def test_a_shape_has_the_integers_that_do_not_change(self) -> None:
        records = read_records(Path(os.environ["TIMER_FILES"]))
        [found] = (each for each in records.launches if each.instance.startswith("arguments"))
        self.assertEqual((found.grid, found.block, found.shared), ((2, 3, 1), (64, 1, 1), 128))
        self.assertEqual(found.arguments, {1: -7, 4: 1 << 33})

    def test_names(self) -> None:
        for demangled, instance in {
            "scale(float const*, float*)": "scale(float*, float*)",
            "void a::b<c<int, int>, (1>2)>(int (*)(int))": "a::b<c<int, int>, (1>2)>(int (*)(int))",
            "std::enable_if<(3)<(4), void>::type a::b<3>(int)": "a::b<3>(int)",
            "void (anonymous namespace)::copy<int const>(int const*)": "copy<int const>(int*)",
            "void a::add_coarse<float>(cuahead::Packs<4>, float*)": "a::add<float>(float*)",
            "blur_coarse(cuahead::InTurn<4, (char)121>)": "blur()",
            "own_coarse(float*)": "own_coarse(float*)",
            "in_c": "in_c",
        }.items():
            self.assertEqual(instance_name(demangled), instance)
        self.assertEqual(
            kernel_name("apply<main::{lambda(int)#1}>(main::{lambda(int)#1})"), "apply"
        )
        names = shortest_names(["a(int)", "b<1>(int)", "b<2>(int)", "c(int)", "c(long)"])
        self.assertEqual([*names.values()], ["a", "b<1>", "b<2>", "c(int)", "c(long)"])


class OutputTest(unittest.TestCase):
    def difference(self, originals: list[bytes], candidate: bytes) -> str | None:
        with tempfile.TemporaryDirectory() as folder:
            for output in originals:
                OutputCheck(Path(folder)).learn(output)
            return OutputCheck(Path(folder)).difference(candidate)

    def test_timings_may_differ_even_if_the_original_repeats_them(self) -> None:
        slow = b"Elapsed time: 0.20\nsum 1.5 in 12 (us), 3.1 GB/s\n"
        fast = b"Elapsed time: 0.05\nsum 1.5 in  3 (us), 12.4 GB/s\n"
        self.assertIsNone(self.difference([slow, slow], fast))
        self.assertIn("sum 1.5", self.difference([slow, slow], fast.replace(b"1.5", b"1.6")) or "")

    def test_results_that_look_like_timings_are_compared(self) -> None:
        for line in (b"max error at final time: 1", b"velocity 1 m/s", b"sum 1 s=3"):
            self.assertIsNotNone(self.difference([line, line], line.replace(b"1", b"2")), line)
        for line in (b"GPU Runtime: 1", b"kernel_time=1", b"GFLOPS: 1", b"execution time 1"):
            self.assertIsNone(self.difference([line, line], line.replace(b"1", b"2")), line)

    def test_order_counts_if_the_original_keeps_one(self) -> None:
        self.assertIsNotNone(self.difference([b"1\n2\n", b"1\n2\n"], b"2\n1\n"))
        self.assertIsNone(self.difference([b"1\n2\n3\n", b"2\n1\n3\n"], b"3\n2\n1\n"))

    def test_steady_lines_count_among_those_that_vary(self) -> None:
        originals = [b"0.0123\nmismatches \xe9 0\n", b"0.0125\nmismatches \xe9 0\n"]
        self.assertIsNone(self.difference(originals, b"0.004\nmismatches \xe9 0\n"))
        self.assertIsNotNone(self.difference(originals, b"0.004\nmismatches \xe9 7\n"))
        self.assertIsNotNone(self.difference(originals, b"0.004\nmismatches \xe9 0\nFAIL\n"))


class CopyTest(unittest.TestCase):
    def test_nothing_in_the_copy_leads_back_to_the_project(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            top = Path(folder).resolve()
            root, copy = top / "root", top / "copy"
            for name in ["src/k.cu", ".git/HEAD", "build/CMakeCache.txt", "build/a", "../data/x"]:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).touch()
            (root / "inside").symlink_to(root / "src")
            (root / "outside").symlink_to("../data")
            os.mkfifo(root / "pipe")
            copy_project(root, copy, skipped=[])
            self.assertEqual({path.name for path in copy.iterdir()}, {"src", "inside", "outside"})
            self.assertEqual((copy / "inside").resolve(), copy / "src")
            self.assertEqual((copy / "outside").resolve(), top / "data")


if __name__ == "__main__":
    unittest.main()
