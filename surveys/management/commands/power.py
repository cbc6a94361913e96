from argparse import ArgumentParser

from analysis.rehearsal.assumptions import KINDS, UNLESS_STATED, VARIATIONS, Settings
from surveys.management.base import StudyCommand, find_study
from workspace.progress import progress_bar

SHARES = [kind for kind in KINDS if kind != "effect"]


class Command(StudyCommand):
    help = (
        "Find how many people to recruit, by putting simulated participants through the study's exclusions "
        "and comparisons. An option replaces the expectations of its kind that the study states."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        usual = Settings()
        parser.add_argument(
            "--effect",
            action="append",
            default=[],
            metavar="[SCORE[:GROUP]=]D",
            help="Cohen's d on a score, in a group, a condition or FACTOR=LEVEL. D alone goes to the first "
            "side or level of the first primary comparison, and 0 means no effect. Repeatable.",
        )
        for kind in SHARES:
            parser.add_argument(
                f"--{kind.replace('_', '-')}",
                action="append",
                default=[],
                metavar="SD" if kind in VARIATIONS else "[GROUP=]X",
                help=f"{KINDS[kind]} (default {UNLESS_STATED[kind]:g}).",
            )
        parser.add_argument(
            "-n",
            "--per-group",
            metavar="N",
            help="Give the power at this many recruits a group: 30, or 28,29, or GROUP=28,GROUP=29.",
        )
        parser.add_argument(
            "--comparison",
            action="append",
            default=[],
            metavar="NAME",
            help="Rehearse as if the plan had this comparison alone. Repeatable.",
        )
        parser.add_argument(
            "--target", type=float, default=usual.target, help="Power in percent (default 80)."
        )
        parser.add_argument(
            "--rehearsals", type=int, default=usual.rehearsals, help="For each size (default 1000)."
        )
        parser.add_argument("--seed", type=int, default=usual.seed)
        parser.add_argument("--out", metavar="DIR", help="Write power.csv and the curve's figure there.")

    def handle(
        self,
        slug: str,
        effect: list[str],
        per_group: str | None,
        comparison: list[str],
        target: float,
        rehearsals: int,
        seed: int,
        out: str | None,
        **shares: list[str],
    ) -> None:
        """`shares` has the values of one option for each of SHARES."""
        study = find_study(slug)

        from analysis.rehearsal import options as typed
        from analysis.rehearsal import summary
        from analysis.rehearsal.generator import Generator
        from analysis.rehearsal.power import rehearse
        from surveys.review.rehearsing import draft_design
        from surveys.simulation.participants import expectations
        from surveys.versions.plans import working_plan

        design = draft_design(study)
        plan = typed.only_comparisons(working_plan(study), comparison)
        sizes = typed.read_sizes(per_group, design) if per_group else {}
        settings = Settings(sizes, target, rehearsals, seed)
        given = [each for text in effect for each in typed.read_effects(text, design, plan)]
        given += [typed.read_share(kind, text) for kind in SHARES for text in shares[kind]]
        generator = Generator(design, plan, typed.overridden(expectations(study), given))
        with progress_bar("percent", total=100) as bar:
            rehearsal = rehearse(generator, settings, bar.update)
        self.stdout.write(summary.as_text(rehearsal))
        if out:
            from analysis.rehearsal.files import write_files

            write_files(rehearsal, out)
            self.stdout.write(f"Wrote the results to {out}")
