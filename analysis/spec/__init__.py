"""The frozen design and the analysis plan, with their checks. Nothing here loads a numerical library.

A plan's `parts` each have a kind, whose record is in `score_kinds`, `rule_kinds` or `comparison_kinds`.
`askings` finds a group's questions by name, and `layout` adds the scores that are made of them.
"""
