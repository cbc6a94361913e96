"""A small test set in WMT's formats. Its texts are model-written."""

import io
import zipfile

FOLDERS = {
    "sources/en-es.txt": "MARKER LINE\nThe lift is out of order.\nClosed on Mondays.\n",
    "references/en-es.refA.txt": "MARKER LINE\nEl ascensor no funciona.\nCerrado los lunes.\n",
    "system-outputs/en-es/Alpha.txt": "MARKER LINE\nEl ascensor está averiado.\nAbierto los lunes.\n",
}
ESA = """\
rater01,Alpha,1,TGT,eng,spa,95,doc-a,False,[],1700000000.5,1700000004.5
rater01,Alpha,2,TGT,eng,spa,10,doc-a,False,[],1700000005.5,1700000009.5
rater01,Alpha,1,BAD,eng,spa,5,doc-a#bad,False,[],1700000010.5,1700000014.5
"""


def write(folder, files):
    paths = [folder / name for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return paths


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def version(tag, attributes, *texts):
    segments = "".join(f'<seg id="{number}">{text}</seg>\n' for number, text in enumerate(texts, 1))
    return f"<{tag} {attributes}><p>\n{segments}</p></{tag}>\n"


def document(name, *versions, attributes=""):
    return f'<doc id="{name}" origlang="en" {attributes}>\n{"".join(versions)}</doc>\n'


def dataset(*documents):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<dataset id="set">\n{"".join(documents)}</dataset>\n'
