"""Participants' pages in Chromium, Firefox and WebKit, behind a proxy that can misbehave.

Ask for the `tab` fixture, and the test runs once in each engine. `tab.py` has what a participant can do, and
`proxy.py` what the `network` can do to them.
"""
