"""Suggests corrections of a draft from cached emissions. No module imports torch."""
