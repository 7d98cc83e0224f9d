"""Answers for people: in a terminal or as Markdown."""
