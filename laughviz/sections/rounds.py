"""Round against round, and each person against themselves."""

from laughviz.base import wording
from laughviz.sections import verdicts
from laughviz.sections.parts import Footnote, Subtitle
from laughviz.sections.results import Results
from laughviz.sections.section import Json, Parts, Section
from laughviz.sections.table import COUNT, SCORE, Heading, Table
from laughviz.stats.rounds import RoundChange, SelfAgreement, round_changes, self_agreements

_INTERVAL = Heading("95% CI")


class Rounds(Section):
    title = "Rounds"
    method = (
        "A **round** is held against the passes before it, on the clips that it covers and among "
        "the people who had already done them. Whoever did not take part keeps their earlier "
        "marks. Both sides are resampled together. Agreement **with themselves** is "
        "Krippendorff's α between a person's last two passes over each clip."
    )

    @classmethod
    def applies(cls, results: Results) -> bool:
        return bool(results.corpus.rounds)

    @property
    def changes(self) -> list[RoundChange]:
        study = self.study
        return round_changes(study.selection, study.corpus, study.frame, seed=study.seed)

    @property
    def selves(self) -> dict[str, SelfAgreement]:
        study = self.study
        return self_agreements(
            study.browsable.selection, study.corpus, study.frame, seed=study.seed
        )

    def parts(self) -> Parts:
        changes, selves = self.changes, self.selves
        if not selves:
            yield "Nobody did any of these clips twice."
            return
        if changes:
            yield _change_sentence(changes[-1])
            yield _change_table(changes)
            yield Subtitle("Each person with themselves")
        alphas = wording.span((one.krippendorff_alpha.value for one in selves.values()), 3)
        yield f"Between a person's own last two passes, Krippendorff's α is {alphas}."
        yield _self_table(selves)
        if "label" in self.study.selection.attributes:
            yield Footnote("These figures ignore which label was given. Choose one to see its own.")

    def data(self) -> Json:
        if not self.applies(self.results):
            return {}
        selves = {name: {"with_themselves": one} for name, one in self.selves.items()}
        return {"rounds": self.changes, "annotators": selves}


def _change_sentence(last: RoundChange) -> str:
    place = f"In round {last.round}, on {wording.count(last.clips, 'clip')} done again"
    if last.change.value is None:
        return f"{place}, there are too few marks to say whether agreement changed."
    verdict = {
        "above": "agreement rose",
        "below": "agreement fell",
        "unclear": "agreement did not clearly change",
        "too few": "there is too little to tell whether agreement changed",
    }[verdicts.direction(last.change, 0)]
    return (
        f"{place}, {verdict}: Krippendorff's α went from {wording.number(last.before.value)} to "
        f"{wording.number(last.after.value)}, a change of "
        f"{wording.estimate(last.change, signed=True)}."
    )


def _change_table(changes: list[RoundChange]) -> Table:
    return Table(
        "Round against round",
        [
            Heading("Round"),
            Heading("Clips", COUNT, "Clips that someone did again in this round"),
            Heading("Krippendorff's α before", SCORE),
            Heading("After", SCORE),
            Heading("Change", "%+.3f"),
            _INTERVAL,
        ],
        [
            (
                one.round,
                one.clips,
                *(figure.value for figure in (one.before, one.after, one.change)),
                wording.interval(one.change.interval, signed=True),
            )
            for one in changes
        ],
    )


def _self_table(selves: dict[str, SelfAgreement]) -> Table:
    return Table(
        "Agreement with themselves",
        [
            Heading("Annotator"),
            Heading("Clips", COUNT, "Clips that they did more than once"),
            Heading("Krippendorff's α", SCORE),
            _INTERVAL,
        ],
        [
            (name, one.clips, alpha.value, wording.interval(alpha.interval))
            for name, one in selves.items()
            for alpha in [one.krippendorff_alpha]
        ],
    )
