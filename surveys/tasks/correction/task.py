from collections.abc import Mapping, Sequence

import msgspec
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _

from analysis.spec.design import Answers, Value
from surveys.plugins import JsonObject, Material
from surveys.tasks import Output, TaskKind
from surveys.tasks.correction import gold, measures, records, simulating
from surveys.tasks.correction.data import CorrectionData, CorrectionOptions
from surveys.tasks.correction.events import EVENTS
from surveys.tasks.correction.material import check_aligner, for_editor, offered, with_alignments, with_gold
from surveys.tasks.correction.options import CorrectionForm, cause_names, entries
from surveys.tasks.correction.spacing import as_text
from surveys.tasks.correction.submission import replayed, ticked_in


class Correction(TaskKind[CorrectionOptions, CorrectionData]):
    title = "Correct a translation"
    description = "The right translations are ticked, or the best one is corrected word by word."
    Options = CorrectionForm
    events = EVENTS
    needs_script = True
    export_name = "corrections"

    check_server = staticmethod(check_aligner)
    complete = staticmethod(with_alignments)
    measures = staticmethod(measures.measures)
    simulate = staticmethod(simulating.simulate)
    simulate_events = staticmethod(simulating.simulate_events)
    export_record = staticmethod(records.record)
    inspect = staticmethod(records.inspection)
    gold_page = staticmethod(gold.gold_page)
    read_gold = staticmethod(gold.read_gold)
    with_gold_of = staticmethod(gold.with_gold_of)

    def summary(self, changed: Mapping[str, object]) -> str:
        options = self.defaults | dict(changed)
        causes = ", ".join(cause_names(entries(str(options["causes"]))))
        guided = "guided; " if options["guide"] else ""
        return f"{self.title} ({guided}causes: {causes})"

    def prepare(self, options: CorrectionOptions, material: Material) -> CorrectionData:
        passage, causes = material.passage, entries(options["causes"])
        candidates = offered(options, material)
        return {
            "passage": passage.key,
            "source": passage.source.strip(),
            "source_language": passage.source_language,
            "target_language": passage.target_language,
            "translations": with_gold(candidates, material, cause_names(causes)),
            "causes": causes,
            "guide": entries(options["guide"]),
            "propose": options["propose_alignments"],
        }

    def outputs(self, data: CorrectionData) -> Sequence[Output]:
        numbers = {number: f"Translation {number}" for number in range(1, len(data["translations"]) + 1)}
        return [
            Output(
                "picked",
                "The translation that was corrected.",
                "choice",
                {0: "None"} | numbers,
                required=True,
            ),
            Output("ticked", "The numbers of the translations ticked as right.", "text"),
            Output("corrected", "The corrected translation.", "text"),
            Output("operations", "The operations that led to it, as JSON.", "text"),
        ]

    def page(self, data: CorrectionData, recalled: Answers) -> JsonObject:
        shown = [for_editor(each) for each in data["translations"]]
        return {
            "source": {"text": data["source"], "language": data["source_language"]},
            "source_language": data["source_language"],
            "language": data["target_language"],
            "texts": [each["text"] for each in data["translations"]],
            "causes": data["causes"],
            "guide": data["guide"],
            "settings": msgspec.json.encode({"translations": shown}).decode(),
        }

    def read(self, data: CorrectionData, posted: QueryDict) -> dict[str, Value]:
        candidates, work = data["translations"], posted.get("work", "")
        ticked = ticked_in(posted, len(candidates))
        if bool(ticked) == bool(work):
            raise ValidationError(_("Either tick the translations that are right, or correct one."))
        if ticked:
            return {"picked": 0, "ticked": " ".join(map(str, ticked))}
        sent, sentence = replayed(candidates, cause_names(data["causes"]), work)
        if sentence.words == candidates[sent.translation]["words"]:
            raise ValidationError(
                _("No word has been changed. Correct the translation, or tick it if it is right.")
            )
        operations = msgspec.json.encode(sent.operations).decode()
        corrected = as_text(sentence, candidates[sent.translation]["text"])
        return {"picked": sent.translation + 1, "corrected": corrected, "operations": operations}
