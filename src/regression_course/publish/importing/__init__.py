"""Reads our own export back, with what was typed into it or given on another laptop."""
