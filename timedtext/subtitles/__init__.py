"""Cue parsing and caption layout, shared by WebVTT and SRT."""
