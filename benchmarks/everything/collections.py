"""The shapes of a collection, and all that admin and the commands do with one."""

from functools import partial

from django.urls import reverse

from benchmarks.everything.bench import Bench
from benchmarks.everything.documents import long_study, rated_table, recruit
from benchmarks.everything.studies import edit_part, read_draft
from benchmarks.finding import generate
from stimuli.admin.frame import page_url
from stimuli.models import Collection, Passage, SharedLink
from surveys.admin.frame import page_url as study_url
from surveys.draft.rows import rows_of
from surveys.models import Item, Study

SYSTEMS = 20
ENGINE = "apertium:eng-spa"


def systems(bench: Bench, size: int) -> None:
    """At ten times: 300 passages by 20 systems by 3 raters, with 1,800 extended and joined translations."""
    rated_table(bench.folder / "rated.csv", 30 * size, SYSTEMS)
    bench.run("import_stimuli ~/rated.csv --collection bank", "label_stimuli bank", needed=True)
    bank = Collection.objects.get()
    page = partial(page_url, bank)
    for system in range(3):
        bench.run(f"extend_stimuli bank --system system{system}", needed=True)
        bench.post(
            "add context",
            page("extend") + f"?system=system{system}",
            {"scope": "all", "neighbours": "2,2"},
            needed=True,
        )
    bench.run("join_stimuli bank 0 1 2 --system system0", needed=True)
    sentences = [each.translations.get(system="system1").pk for each in bank.passages.all()[:15]]
    bench.post("join sentences", page("join"), {"ticked": sentences})
    bench.get(*map(page, ("collection_change", "matches", "labels", "settings", "engines")))
    bench.send("preview labels", page("labels"), {"preview": ""}, stays=True)
    bench.send("apply labels", page("labels"), {"apply": "", "fluency_low_0": 60})
    bench.send("score in admin", page("collection_scores"), {})
    bench.get(page("collection_scores"), page("collection_export"))
    bench.run("export_stimuli bank --out ~/out.csv", "find_stimuli bank --match good misleading")
    edit_passage(bench, bank.passages.all()[5])
    more = rated_table(bench.folder / "more.csv", 3 * size, SYSTEMS, first=30 * size)
    bench.upload("import more", page("collection_import_more"), more, {}, field="files")
    bench.upload("import", reverse("admin:stimuli_collection_import"), more, {"name": "more"}, field="files")
    bench.send("new collection", reverse("admin:stimuli_collection_add"), {"name": "empty"})
    bench.send("save the collection", page("settings"), {"licence": "CC0"})
    bench.send("share", page("settings"), {"username": "colleague"}, holding='name="username"')
    _use_in_studies(bench, bank, size)
    bench.get(page("collection_delete"))
    bench.send("delete the collection", page("collection_delete"), {})


def _use_in_studies(bench: Bench, bank: Collection, size: int) -> None:
    chosen = "?system=system4"
    bench.post("make a check study", page_url(bank, "check") + chosen, {"scope": "all"})
    bench.run(f"check_stimuli bank --slug check --first {20 * size}", needed=True)
    check = Study.objects.get(slug="check")
    bench.send("publish the check", study_url(check, "publish"), {}, needed=True)
    recruit(check, 10 * size)
    bench.get(study_url(check, "labels"))
    bench.post("record verdicts", study_url(check, "labels"), {})
    bench.run("confirm_labels check")
    bench.run("load_study stimulus-check", needed=True)
    bench.run(f"send_stimuli bank --system system5 --first {30 * size} --study stimulus-check --block alone")
    study = Study.objects.get(slug="stimulus-check")
    sent = bench.post("send to a study", page_url(bank, "send") + chosen, {"scope": "all"}, needed=True)
    adding = f"{study_url(study, 'item_add', study.blocks.latest('pk').pk)}?{sent.partition('?')[2]}"
    bench.get(adding)
    bench.send("add the sent items", adding, {})


def edit_passage(bench: Bench, passage: Passage) -> None:
    page = partial(page_url, passage.collection)
    translation = passage.translations.earliest("pk")
    both = passage.pk, translation.pk
    bench.get(*(page(name, passage.pk) for name in ("passage", "passage_edit", "viewer", "passage_delete")))
    bench.get(*(page(f"translation_{name}", *both) for name in ("edit", "material", "delete")))
    bench.send("relabel a translation", page("translation_edit", *both), {"label": "odd"})
    cue = {"text_name": "note", "text": "A note."}
    bench.send("save cue material", page("translation_material", *both), cue)
    bench.send("edit a translation", page("translation_edit", *both), {"text": f"So {translation.text}"})
    bench.send("edit a passage", page("passage_edit", passage.pk), {"source": f"So {passage.source}"})
    bench.post("share a viewer link", page("viewer", passage.pk), {"share": ""}, needed=True)
    bench.get(reverse("viewer", args=[SharedLink.objects.get().token]))
    bench.send("add a passage", page("passage_add"), {"key": "added", "source": "Hola."}, needed=True)
    added = passage.collection.passages.get(key="added")
    bench.send(
        "add a translation", page("translation_add", added.pk), {"system": "a", "text": "Hi."}, needed=True
    )
    bench.send("delete a translation", page("translation_delete", added.pk, added.translations.get().pk), {})
    bench.send("delete a passage", page("passage_delete", added.pk), {})


def passages(bench: Bench, size: int) -> None:
    """At ten times: ten passages of 40 sentences, or 800 words."""
    study = long_study("long", 4 * size)
    assert study.collection
    edit_part(bench, rows_of(study, Item).last())
    read_draft(bench, study)
    bench.run(f"score_stimuli '{study.collection.name}'")
    edit_passage(bench, study.collection.passages.earliest("pk"))


def sentences(bench: Bench, size: int) -> None:
    """At ten times: 30 sentences for Apertium, and a translation memory of 300."""
    generate(bench.folder / "segments.csv", 3 * size, 1)
    generate(bench.folder / "memory.csv", 30 * size, 1)
    bench.run(
        "import_stimuli ~/segments.csv --collection bank",
        "import_stimuli ~/memory.csv --collection memory",
        needed=True,
    )
    bank, memory = Collection.objects.order_by("name")
    bench.run(
        f"translate_stimuli bank --engine {ENGINE}",
        "suggest_stimuli bank --memory memory",
        "simulate_typing ~/segments.csv --memory ~/memory.csv",
    )
    bench.send(
        "translate in admin", page_url(memory, "engines"), {"translate": "", "translate-engine": ENGINE}
    )
    bench.send("back-translate", page_url(bank, "engines"), {"back": "", "back-engine": "apertium:spa-eng"})
