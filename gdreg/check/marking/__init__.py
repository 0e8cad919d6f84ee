"""Marking a class: finding each student's files, running them apart, and writing the marks."""
