"""Correcting a translation word by word, after Font Llitjós and Carbonell's Translation Correction Tool."""

from surveys.tasks.correction.task import Correction

PLUGIN = Correction()
