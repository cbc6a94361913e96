"""Helpers that use the commands as a user would."""

import io

from django.core.management import call_command

from tests.csvfiles import rows_of


class Commands:
    def __init__(self, folder):
        self.folder = folder

    def file(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def run(self, *arguments):
        output = io.StringIO()
        call_command(*map(str, arguments), stdout=output)
        return output.getvalue()

    def load(self, *arguments, into="c"):
        return self.run("import_stimuli", *arguments, f"--collection={into}")

    def table(self, text, *arguments, name="t.csv", into="c"):
        return self.load(self.file(name, text), *arguments, into=into)

    def export(self, *arguments, name="c"):
        self.run("export_stimuli", name, f"--out={self.folder / 'out.csv'}", *arguments)
        return rows_of(self.folder / "out.csv")

    def columns(self, *names):
        return [tuple(row[name] for name in names) for row in self.export()]
